"""The scene of any Plot: its marks appear in the order of the calls, and each chart bends into the next."""

from collections.abc import Iterator
from itertools import groupby

from duallyflat.diagrams.plot import PlotTopic
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.engine.telling import Extras
from duallyflat.scenes.moves import Beat, Move, arrange, beat, but, draw, formula, show, sweep

_TRACED = ("path", "geodesic", "line", "bisector", "curve", "graph", "ball", "ellipse")
_MOST_PHRASES = 3  # in a caption, and reveals in a beat


class PlotScene(DiagramScene[PlotTopic]):
    @classmethod
    def pose(cls, topic: PlotTopic) -> dict[str, float]:
        return {"chart": 0}

    @classmethod
    def extras(cls, topic: PlotTopic) -> Extras:
        return Extras([*topic.views], topic.statements, topic.plot.beats)

    @classmethod
    def script(cls, topic: PlotTopic) -> Iterator[Beat]:
        plot, views, sides = topic.plot, topic.views, [*topic.side_panels]
        values = formula(r"$\qquad$".join(topic.statements))
        beside = arrange("chart", *sides, widths=[6, *[5] * len(sides)])
        opening = beside
        runs = [[*names] for _, names in groupby(plot.steps, plot.steps.get)]
        for names in runs:
            yield beat(
                _caption(topic, names), opening, _reveals(topic, names), values if names is runs[-1] else ()
            )
            opening = []
        if not runs:
            yield beat(f"Each point is {plot.atlas.noun}.", opening, values)
        for position, view in list(enumerate(views.values()))[1:]:
            yield beat(
                f"The same picture in another chart: the {view.display.title}.",
                formula(view.display.definition),
                sweep(3, chart=position),
            )
        if len(views) > 1:
            yield beat(
                "The charts differ, but the objects are the same.",
                arrange(*views, *sides[: 3 - len(views)]),
                values,
            )


def _reveals(topic: PlotTopic, names: list[str]) -> list[Move]:
    """A few marks come one by one, and many together. A line is traced before its dots and label appear."""
    moves = []
    for group in [[name] for name in names] if len(names) <= _MOST_PHRASES else [names]:
        if topic.plot.steps[group[0]] in _TRACED:
            later = [f"{name}.{part}" for name in group for part in ("label", "dots")]
            moves += [but(draw(*group, seconds=1.5), *later), show(*later, seconds=0.3)]
        else:
            moves.append(show(*group, seconds=0.7))
    return moves


def _caption(topic: PlotTopic, names: list[str]) -> str:
    phrases = list(dict.fromkeys(topic.described(name) for name in names))
    *others, last = phrases if len(phrases) <= _MOST_PHRASES else [phrases[0], f"{len(names) - 1} more"]
    text = f"{', '.join(others)} and {last}" if others else last
    return f"{text[0].upper()}{text[1:]}."
