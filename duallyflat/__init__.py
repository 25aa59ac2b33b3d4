"""Exact information geometry as Manim lecture videos and matplotlib paper figures."""

from typing import TYPE_CHECKING

from duallyflat.errors import BadInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["BadInput", "figure"]


def figure(
    topic: str, /, *, venue: str = "icml", width: str = "column", theme: str = "light", **params: object
) -> "Figure":
    """A topic's figure at a venue's printed size, for the given parameters.

    Raises BadInput, a ValueError, if the topic, an option or a parameter cannot be used.
    """
    from duallyflat.diagrams.catalog import load_topic
    from duallyflat.diagrams.themes import Look
    from duallyflat.figures.painter import paint

    return paint(load_topic(topic, params).figure(), venue, width, Look(theme))
