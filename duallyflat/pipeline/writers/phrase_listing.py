"""Finds every phrase of a topic's scene and of its figure, by making all their text once."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from duallyflat.diagrams.core.diagram import QUOTED
from duallyflat.diagrams.core.each import Each
from duallyflat.diagrams.core.marks import NAMED
from duallyflat.diagrams.core.translation import Phrasebook
from duallyflat.diagrams.editing.wording import figure_texts, panel_texts
from duallyflat.diagrams.series import Series
from duallyflat.figures.captions import parameters_of
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.writers import figure_files
from duallyflat.scenes.moves import visible


def phrases_of(scene: Any, book: Phrasebook, each: Each) -> dict[str, list[str]]:
    """`book` is the scene's. Each phrase comes with what its placeholders stand for, as plain text."""
    film, texts = scene.film(), set[str]()
    for state in (state for shot in film.shots for state in shot.key_states()):
        for key, _ in visible(state, "panel"):
            texts.update(panel_texts(film.diagram(state).panels[key]))
    series = Series.made(scene.topic_class(), scene.params, each)
    texts.update(series.figure().titles, [parameters_of(series)], *map(figure_texts, series.topics))
    return _needed(book)


def write_for_figure(output: Output, draft: Path) -> None:
    """The phrases of a figure alone, as JSON. It is drawn, since a user's function may draw any topics."""
    assert output.edits.phrasebook
    figure_files.write(replace(output, format="pdf"), draft)
    draft.write_text(json.dumps(_needed(output.edits.phrasebook)))


def _needed(book: Phrasebook) -> dict[str, list[str]]:
    return {english: [*map(_plain, values)] for english, values in book.needed.items()}


def _plain(value: str) -> str:
    text = unicode(QUOTED.sub("…", value).replace(NAMED, "a label"))
    return "a number" if text == "…" else text
