"""The part of a topic's figure that an author wants: some of its panels, less some of its marks and text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from string import ascii_lowercase

from duallyflat.diagrams.core.diagram import Diagram, Multiples, aliases, groups
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.figures.venues import OPTIONAL_TEXT, FigureOptions


def excerpts(multiples: Multiples, options: FigureOptions) -> Multiples:
    """Small multiples are numbered, as in "2.chart", and they take the letters in place of their panels."""
    with blame("without"):
        marks = _marks(multiples.diagrams, options.without)
    if not multiples.titles:
        return Multiples([_excerpt(multiples.diagrams[0], marks, options)])
    parts = (_excerpt(diagram, marks, replace(options, letters=False)) for diagram in multiples.diagrams)
    diagrams = [
        replace(part, panels={f"{number}.{key}": part.panels[key] for key in part.numbered})
        for number, part in enumerate(parts, 1)
    ]
    titles = [_lettered(*each, options) for each in zip(ascii_lowercase, multiples.titles, strict=False)]
    return Multiples(diagrams, titles, multiples.columns)


def _lettered(letter: str, title: str, options: FigureOptions) -> str:
    return f"({letter}) {title}".strip() if options.letters else title


def _excerpt(diagram: Diagram, marks: set[str], options: FigureOptions) -> Diagram:
    with blame("panels"):
        usual = [key for key, panel in diagram.panels.items() if not panel.spare]
        keys = _chosen(diagram, options.panels) if options.panels else usual
    kept = diagram.for_print(*keys, without=marks)
    panels = kept.panels
    for letter, key in zip(ascii_lowercase, kept.numbered, strict=False):
        title = "" if "titles" in options.without else panels[key].title
        panels[key] = replace(panels[key], title=_lettered(letter, title, options))
    return replace(diagram, panels=panels, footer=() if "footer" in options.without else diagram.footer)


def _chosen(diagram: Diagram, wanted: tuple[str, ...]) -> list[str]:
    """The panels' keys in the order asked for. A connector stays only if it still joins the same two."""
    order, charts = list(diagram.panels), diagram.numbered
    named = {name: key for number, key in enumerate(charts, 1) for name in (str(number), key)}
    for name in wanted:
        if name not in named:
            listed = ", ".join(f"{number} ({key})" for number, key in enumerate(charts, 1))
            raise BadInput(f"this figure has no panel {name!r:.40}; choose from {listed}")
    picked = list(dict.fromkeys(named[name] for name in wanted))
    keys = picked[:1]
    for before, key in pairwise(picked):
        between = order[order.index(before) + 1 : order.index(key)]
        keys += [*between, key] if set(between).isdisjoint(charts) else [key]
    return keys


def _marks(diagrams: Sequence[Diagram], unwanted: tuple[str, ...]) -> set[str]:
    """The marks to leave out. "halfway.fisher" is matched by its whole name, and by each word of it."""
    panels = (panel for diagram in diagrams for panel in diagram.panels.values())
    named = {name: mark for panel in panels for name, mark in panel.marks.items()}
    marks = {name: aliases(name) for name in named}
    for name in unwanted:
        if name not in OPTIONAL_TEXT and not any(name in names for names in marks.values()):
            choices = {groups(each)[-1] for each, mark in named.items() if not mark.backdrop}
            raise unknown("mark", name, [*OPTIONAL_TEXT, *sorted(choices)])
    return {mark for mark, names in marks.items() if not names.isdisjoint(unwanted)}
