"""All the text of a figure, and its panels with that text changed, as by a notation or a translation."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from duallyflat.diagrams.core.decimals import decimal_sign
from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel
from duallyflat.diagrams.core.edits import Edits
from duallyflat.diagrams.core.marks import Deferred, Forbidden, Label, Mark, Marks, deferred
from duallyflat.diagrams.core.markup import as_mathematics
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.editing.labels import key_for
from duallyflat.diagrams.sources import heading

Change = Callable[[str], str]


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


def reworded_panel(panel: Panel, change: Change) -> Panel:
    def changed(marks: Marks) -> Marks:
        return {
            name: _mark(mark, change) if isinstance(mark, Label | Forbidden) else mark
            for name, mark in marks.items()
        }

    x, y = _axis(panel.x, change), _axis(panel.y, change)
    return replace(_with_marks(panel, changed), title=change(panel.title), x=x, y=y)


def translated_panel(panel: Panel, edits: Edits) -> Panel:
    """Nobody has checked that a translated label has room, so it gives way as an author's own does."""

    def yielding(marks: Marks) -> Marks:
        return marks | {
            name: _optional(mark, key_for(mark, marks.get(name.removesuffix(".label"))))
            for name, mark in marks.items()
            if isinstance(mark, Label) and not mark.optional and edits.rewords(mark.text)
        }

    panel = reworded_panel(_with_marks(panel, yielding), edits.translated)
    x, y = (replace(axis, decimal_sign=decimal_sign(edits.language)) for axis in (panel.x, panel.y))
    return replace(panel, x=x, y=y)


def _with_marks(panel: Panel, changed: Callable[[Marks], Marks]) -> Panel:
    marks, refill = panel.marks, panel.refill
    return replace(
        panel,
        marks=deferred(lambda: changed(marks)) if isinstance(marks, Deferred) else changed(marks),
        refill=refill and (lambda x, y: changed(refill(x, y))),
    )


def _axis(axis: Axis, change: Change) -> Axis:
    name, symbol = (each and as_mathematics(change(f"${each}$")) for each in (axis.name, axis.symbol))
    ticks = axis.ticks and tuple((at, change(text)) for at, text in axis.ticks)
    return replace(axis, name=name, symbol=symbol, ticks=ticks)


@lru_cache(maxsize=256)  # a mark that holds still must stay the same object, or it is laid out again
def _mark(mark: Label | Forbidden, change: Change) -> Mark:
    if isinstance(mark, Label):
        mark = replace(mark, key=change(mark.key))
    return replace(mark, text=change(mark.text))


@lru_cache(maxsize=256)
def _optional(label: Label, key: str) -> Label:
    return replace(label, optional=True, key=key)
