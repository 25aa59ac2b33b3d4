"""One panel of a Plot, for a user's own Axes or scene."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.plot.arguments import one_of, one_point
from duallyflat.diagrams.plot.functions import function_topic
from duallyflat.diagrams.plot.objects.items import coordinates
from duallyflat.diagrams.plot.plot import Plot
from duallyflat.errors import BadInput
from duallyflat.geometry import Array


class LonePanel:
    """The panel of this name, or else the first, as the Plot is now. `edit` changes its topic's class."""

    def __init__(
        self, plot: Plot, name: str | None, edit: Callable[[Any], Any] = lambda topic: topic
    ) -> None:
        topic = edit(function_topic(lambda: plot.copy()))()
        whole = topic.figure()
        self.name = next(iter(whole.panels)) if name is None else one_of("chart", name, (*whole.panels,))
        self.diagram = whole.for_print(self.name)
        self._atlas, self._view = plot.atlas, topic.on_paper.views.get(self.name)

    def __deepcopy__(self, memo: object) -> Self:
        """It never changes, and Manim copies a group for every animation."""
        return self

    def coordinates(self, p: ArrayLike) -> Array:
        """Those of a point of the family."""
        if self._view is None:
            raise BadInput(f"the panel {self.name!r} is not a chart, so points have no place in it; use c2p")
        (found,) = coordinates(self._atlas.family, self._view, one_point(self._atlas, p, edge=True)[None])
        if np.isnan(found).any():
            raise BadInput(f"that point is infinitely far away in the {self.name} chart")
        return np.asarray(found)
