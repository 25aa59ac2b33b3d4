"""Finds the class of a topic, whether it is ours or in a file of the user's."""

from dataclasses import replace
from pathlib import Path

from duallyflat.diagrams.core.edits import NO_EDITS, Edits
from duallyflat.diagrams.core.randomness import repeatable
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.editing import edited
from duallyflat.diagrams.sources import TopicSource, topic_from
from duallyflat.pipeline.config import readers
from duallyflat.pipeline.dependencies.user_code import load
from duallyflat.pipeline.spec.outputs import Source


def topic_of(source: Source, edits: Edits = NO_EDITS) -> type[Topic]:
    return edited(topic_from(load(source) if source.file else source.name, source.name), loaded(edits))


def loaded(edits: Edits) -> Edits:
    """Checked, and with the overlay as a function if it was a name in a file."""
    if edits:  # a plain Manim scene has none, and must not load matplotlib
        from duallyflat.layout.typeset import check_labels

        check_labels(edits)
    return replace(edits, overlay=load(edits.overlay)) if isinstance(edits.overlay, Source) else edits


def topic_in_python(topic: TopicSource, edits: Edits = NO_EDITS) -> type[Topic]:
    """As the Python functions take it. Running a file leaves the caller's random numbers alone."""
    with repeatable():
        if isinstance(topic, str):
            return topic_of(readers.topic(topic, Path.cwd()), edits)
        return edited(topic_from(topic), loaded(edits))
