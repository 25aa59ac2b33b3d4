"""Finds the class of a topic, whether it is ours or in a file of the user's."""

from pathlib import Path

from duallyflat.diagrams.core.randomness import repeatable
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.sources import TopicSource, topic_from
from duallyflat.pipeline.config import readers
from duallyflat.pipeline.dependencies.user_code import load
from duallyflat.pipeline.spec.outputs import Source


def topic_of(source: Source) -> type[Topic]:
    return topic_from(load(source) if source.file else source.name, source.name)


def topic_in_python(topic: TopicSource) -> type[Topic]:
    """As the Python functions take it. Running a file leaves the caller's random numbers alone."""
    if not isinstance(topic, str):
        return topic_from(topic)
    with repeatable():
        return topic_of(readers.topic(topic, Path.cwd()))
