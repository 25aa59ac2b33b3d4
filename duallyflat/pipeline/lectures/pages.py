"""A lecture as a PDF to project: a page for each step, with bookmarks."""

import io
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.generic import NameObject, TextStringObject

from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.slides import UNIT, page_of


def write(lecture: LectureSpec, chapters: Sequence[Chapter], target: Path) -> None:
    book = PdfWriter()
    for chapter in chapters:
        first = len(book.pages)
        for page in PdfReader(io.BytesIO(chapter.pages)).pages if chapter.pages else _stills(chapter):
            book.add_page(page)
        heading = book.add_outline_item(title=unicode(chapter.title), page_number=first, is_open=False)
        starts = [0, *accumulate(len(slide.notes) for slide in chapter.slides)][:-1]
        for start in starts if len(starts) > 1 else ():
            if title := unicode(chapter.beats[start].caption):
                book.add_outline_item(title=title, page_number=first + start, parent=heading)
    book.compress_identical_objects()
    book.metadata = None  # or it is the first object, and Poppler complains if that is long
    facts = {"/Title": lecture.title, "/Subject": chapters[0].message, "/Author": lecture.author}
    book.metadata = {key: unicode(text) for key, text in facts.items() if text}
    book.root_object[NameObject("/Lang")] = TextStringObject(lecture.language)
    book.write(target)


def _stills(chapter: Chapter) -> Iterator[PageObject]:
    """A user's own scene has no vector form, so its pages are the ends of its beats in its clip."""
    from duallyflat.pipeline.lectures.steps import steps

    width, height, _ = chapter.quality
    ppi = 72 / UNIT * width / page_of((width, height))[0]
    options = {"quality": 95, "subsampling": 0, "creationDate": None, "modDate": None}
    for step in steps([chapter]):
        yield PdfReader(io.BytesIO(step.poster_as("PDF", resolution=ppi, **options))).pages[0]
