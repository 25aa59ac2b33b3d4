"""The scene of any Plot. With no script, its marks appear in the order of the calls, and its charts bend."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from duallyflat.diagrams.core.diagram import groups
from duallyflat.diagrams.plot import PlotTopic
from duallyflat.diagrams.plot.picture import Picture
from duallyflat.diagrams.plot.wording import Subject, by_likeness, sentence
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.engine.telling import Extras
from duallyflat.scenes.moves import Beat, Move, arrange, beat, but, draw, formula, show, sweep

_TRACED = ("path", "geodesic", "line", "bisector", "curve", "cells", "graph", "ball", "ellipse")
_MOST_BEATS = 8  # that bring in marks
_MOST_REVEALS = 3  # in a beat
_MOST_VALUES = 4  # in the line under the picture


class PlotScene(DiagramScene[PlotTopic]):
    @classmethod
    def extras(cls, topic: PlotTopic) -> Extras:
        picture = topic.on_screen
        return Extras([*picture.views], picture.statements, beats=picture.plot.beats)

    @classmethod
    def is_script_automatic(cls, topic: PlotTopic) -> bool:
        return not list(topic.script())

    @classmethod
    def script(cls, topic: PlotTopic) -> Iterator[Beat]:
        yield from list(topic.script()) or _automatic(topic.on_screen)


def _automatic(picture: Picture) -> Iterator[Beat]:
    plot, views, runs = picture.plot, picture.views, _runs(picture.subjects)
    values = formula(r"$\qquad$".join(picture.statements[:_MOST_VALUES]))
    row: list[Move] = []
    for caption, run in _captioned(picture, runs) or [(f"Each point is {plot.atlas.noun}.", [])]:
        # The screen has room for one side panel, which comes in with its marks.
        side = _side_panel(picture, run)
        beside = ["chart"] * bool(views)
        wanted = arrange(*beside, side, widths=[6, 5][: len(beside) + 1]) if side else row or arrange(*beside)
        is_last = not runs or run[-1] is runs[-1][-1]
        yield _told(caption, wanted if wanted != row else (), _reveals(run), values if is_last else ())
        row = wanted
    for position, view in list(enumerate(views.values()))[1:]:
        yield _told(
            f"Now the same picture bends into the chart of the {view.display.title}.",
            formula(view.display.definition),
            sweep(3, chart=position),
        )
    if len(views) > 1 and picture.side_panels:
        yield beat("Back in the first chart, the objects are the same.", values, sweep(2, chart=0))
    elif len(views) > 1:
        first, *_, last = views
        yield beat("The charts differ, but the objects are the same.", values, arrange(first, last))


def _told(caption: str, *moves: Move | Iterable[Move]) -> Beat:
    """Its symbols are spelled out for a narrator."""
    return beat(caption, *moves)._replace(speech=caption)


def _runs(subjects: list[Subject]) -> list[list[Subject]]:
    """Neighbouring calls that are alike, or if those make too many beats, all that are alike."""
    told = [each for each in subjects if each.kind != "text"]
    runs = [[*run] for _, run in groupby(told, lambda each: each.likeness)]
    runs = runs if len(runs) <= _MOST_BEATS else by_likeness(told)
    # Text says what it has to say, so it comes with the call before it.
    by_name = {each.style.name: run for run in runs for each in run}
    latest = runs[0] if runs else []
    for each in subjects:
        if each.kind == "text":
            latest.append(each)
        else:
            latest = by_name[each.style.name]
    return runs or [latest] * bool(latest)


def _captioned(picture: Picture, runs: list[list[Subject]]) -> list[tuple[str, list[Subject]]]:
    """The last beat takes all the runs that are left."""
    count = len(runs) if len(runs) <= _MOST_BEATS else _MOST_BEATS - 1
    beats = [
        (sentence(picture.plot, [each for each in run if each.kind == run[0].kind]), run)
        for run in runs[:count]
    ]
    rest = [each for run in runs[count:] for each in run]
    return [*beats, ("The remaining marks complete the picture.", rest)] if rest else beats


def _side_panel(picture: Picture, run: list[Subject]) -> str | None:
    steps = {each.step for each in run}
    found = (
        key for key, panel in picture.side_panels.items() for name in panel.marks if steps & {*groups(name)}
    )
    return next(found, None)


def _reveals(run: list[Subject]) -> Iterator[Move]:
    """A few marks come one by one, and many in batches. A line is traced before its dots and label appear."""
    kinds = {each.step: each.kind for each in run}
    steps, count = list(kinds), min(len(kinds), _MOST_REVEALS)
    for start, stop in pairwise(len(steps) * index // max(1, count) for index in range(count + 1)):
        batch = steps[start:stop]
        if any(kinds[name] in _TRACED for name in batch):
            later = [f"{name}.{part}" for name in batch for part in ("label", "dots")]
            yield from (but(draw(*batch, seconds=1.5), *later), show(*later, seconds=0.3))
        else:
            yield show(*batch, seconds=0.7)
