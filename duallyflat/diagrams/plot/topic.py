"""A topic whose figure and video are made of Plots."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, ClassVar

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.topic import Report, Topic, keyword_defaults, memoize
from duallyflat.diagrams.plot.picture import Picture, Viewpoint
from duallyflat.diagrams.plot.plot import Plot
from duallyflat.errors import wrong_result


class PlotTopic(Topic):
    """`draw` makes a Plot of the parameters, for the figure and, unless it has `animate`, the video."""

    video_title: ClassVar[str] = ""  # by default, from the name of the class

    # The video's Plot at a pose: keyword numbers that the script sweeps. Their defaults choose the limits.
    animate: Callable[..., Plot] | None = None

    def __init__(self, /, *given: Any, **keywords: Any) -> None:
        super().__init__(*given, **keywords)
        self.plot = _checked(self.draw)
        if not isinstance(self.viewpoint, Viewpoint) or self.viewpoint.family is not self.plot.family:
            self.viewpoint = Viewpoint(self.plot.family, {}, {}, {})

    @abstractmethod
    def draw(self) -> Plot: ...

    def script(self) -> Iterable[Any]:
        """The video's beats, in the words of `duallyflat.scenes.moves`. With none, they follow the marks."""
        return ()

    def poses(self) -> dict[str, Any]:
        return {"chart": 0} | (keyword_defaults(self.animate) if self.animate else {})

    def report(self) -> Report:
        return {name: (value.numbers[()], value.meaning) for name, value in self.plot.values.items()}

    @cached_property
    def on_paper(self) -> Picture:
        return Picture(self.plot, self.viewpoint)

    @cached_property
    def on_screen(self) -> Picture:
        """At the default pose."""
        return Picture(_checked(self.animate), self.viewpoint) if self.animate else self.on_paper

    @memoize
    def _posed(self, **pose: float) -> Picture:
        if not (self.animate and pose):
            return self.on_screen
        return Picture(_checked(self.animate, **pose), self.viewpoint, self.on_screen)

    def diagram(self, chart: float = 0, **pose: float) -> Diagram:
        return self._posed(**{name: float(value) for name, value in pose.items()}).diagram(chart)

    def figure(self) -> Diagram:
        return self.on_paper.figure()

    def caption(self) -> str:
        return self.on_paper.caption()


def _checked(method: Callable[..., Plot], /, **pose: float) -> Plot:
    if not isinstance(plot := method(**pose), Plot):
        raise wrong_result(method, plot, "Plot")
    return plot
