"""Keeps a topic's view of space while a point in it is dragged, so that the surface does not slip away."""

import numpy as np

from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.space.cameras import Camera
from duallyflat.diagrams.topics.dual_charts.landscapes import Landscape
from duallyflat.errors import BadInput

Viewpoint = tuple[tuple[str, Camera | Landscape], ...]


def viewpoint_of(topic: Topic) -> Viewpoint:
    """The attributes in which a topic that has been drawn keeps where it looks from."""
    return tuple((name, kept) for name, kept in vars(topic).items() if isinstance(kept, Camera | Landscape))


def seen_from(viewpoint: Viewpoint, topic: Topic) -> Topic:
    """Gives a new topic, which has drawn nothing yet, the viewpoint of another."""
    points = [value for value in topic.params.values() if isinstance(value, np.ndarray)]
    for _, kept in viewpoint:
        if isinstance(kept, Landscape) and np.abs(kept.place(np.array(points))).max() > 1:
            raise BadInput("the point has left the surface")
    vars(topic).update(viewpoint)
    return topic
