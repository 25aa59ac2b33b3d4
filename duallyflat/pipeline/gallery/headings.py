"""What the gallery calls an asset or a lecture. It makes do without any part of the page that failed."""

from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from duallyflat.diagrams.sources import heading, title_from
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.config.exhibits import is_lecture, part_key
from duallyflat.pipeline.lectures.chapters import load
from duallyflat.pipeline.spec.lecture_options import ChapterSpec
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.writers.loading import topic_of


class Heading(NamedTuple):
    """Its words are plain text."""

    title: str
    message: str = ""
    chapters: tuple[str, ...] = ()  # a lecture's titles


def heading_of(page: Output, name: str, first: Output) -> Heading:
    """Of the exhibit whose first output this is."""
    if is_lecture(first):
        card, *rest = (
            _outlined(page, part_key(name, "beats", each.name)) or Heading(each.name or name)
            for each in first.options.chapters
        )
        return card._replace(chapters=tuple(each.title for each in rest))
    if found := _outlined(page, part_key(name, "beats")):
        return found
    made = next(iter(first.parts.values()), first)
    if made.source.kind == "topic" and not made.source.file:
        _, title, message = heading(topic_of(made.source, replace(made.edits, overlay=None)))
        return Heading(unicode(title), unicode(made.edits.message or message))
    title = title_from(made.source.name)
    if (key := part_key(name, "figure")) not in page.part_files:
        return Heading(title)
    with Image.open(page.part_files[key]) as picture:
        label = picture.info["Title"]  # or with no label, its title or the name of the file
    return Heading(title, "" if label in (title, page.parts[key].asset) else label)


def _outlined(page: Output, key: str) -> Heading | None:
    if key not in page.part_files:
        return None
    chapter = load(ChapterSpec(key.removesuffix(".beats")), {key: page.part_files[key]}, page.folder)
    return Heading(unicode(chapter.title), unicode(chapter.message))
