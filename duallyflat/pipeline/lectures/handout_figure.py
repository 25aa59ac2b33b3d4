"""A topic's handout figure: a PDF whose title and subject hold its caption and its parameters."""

from collections.abc import Mapping
from pathlib import Path

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.figures.captions import Caption, parameters_of
from duallyflat.figures.painter import paint
from duallyflat.figures.saving import file_bytes
from duallyflat.figures.venues import FigureOptions


def write(name: str, params: Mapping[str, object], options: FigureOptions, target: Path) -> None:
    """The caption stays in our markup, so that the handout can set its mathematics."""
    topic = load_topic(name, params)
    caption = Caption(topic.caption(), parameters_of(topic), "")
    target.write_bytes(file_bytes(paint(topic.figure(), options), "pdf", caption))
