"""All the text of a figure, and its panels in an author's notation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel
from duallyflat.diagrams.core.marks import Deferred, Forbidden, Label, Mark, Marks, deferred
from duallyflat.diagrams.core.notation.substitution import Notation, notated
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.sources import heading


def figure_texts(topic: Topic, figure: Diagram | None = None) -> Iterator[str]:
    """Those of its figure, its caption and its message."""
    figure = figure or topic.figure()
    yield from (text for panel in figure.panels.values() for text in panel_texts(panel))
    yield from (*figure.footer, topic.caption(), heading(type(topic)).message)


def panel_texts(panel: Panel) -> Iterator[str]:
    yield panel.title
    for axis in (panel.x, panel.y):
        yield from (f"${axis.name}$", *(text for _, text in axis.ticks or ())) if axis.shown else ()
    yield from (mark.text for mark in panel.marks.values() if isinstance(mark, Label | Forbidden))


def notated_panel(panel: Panel, notation: Notation) -> Panel:
    def changed(marks: Marks) -> Marks:
        return {
            name: _mark(mark, notation) if isinstance(mark, Label | Forbidden) else mark
            for name, mark in marks.items()
        }

    if not notation:
        return panel
    marks, refill = panel.marks, panel.refill
    return replace(
        panel,
        title=notated(panel.title, notation),
        x=_axis(panel.x, notation),
        y=_axis(panel.y, notation),
        marks=deferred(lambda: changed(marks)) if isinstance(marks, Deferred) else changed(marks),
        refill=refill and (lambda x, y: changed(refill(x, y))),
    )


def _axis(axis: Axis, notation: Notation) -> Axis:
    name, symbol = (notated(f"${each}$", notation)[1:-1] for each in (axis.name, axis.symbol))
    ticks = axis.ticks and tuple((at, notated(text, notation)) for at, text in axis.ticks)
    return replace(axis, name=name, symbol=symbol, ticks=ticks)


@lru_cache(maxsize=256)  # a mark that holds still must stay the same object, or it is laid out again
def _mark(mark: Label | Forbidden, notation: Notation) -> Mark:
    if isinstance(mark, Label):
        mark = replace(mark, key=notated(mark.key, notation))
    return replace(mark, text=notated(mark.text, notation))
