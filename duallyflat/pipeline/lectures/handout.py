"""A lecture to print: its contents, and then each chapter's figure and text."""

import io
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib
from pypdf import PdfReader
from pypdf.annotations import Link
from pypdf.generic import Fit

from duallyflat.errors import blame
from duallyflat.layout.fonts import TIMES, Typeface, typeface
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures.chapters import Chapter, TimedBeat
from duallyflat.pipeline.lectures.printing import (
    COLUMN,
    LEFT,
    Line,
    Row,
    TextStyle,
    paragraph,
    place,
    printed,
)
from duallyflat.pipeline.spec.lecture_options import LectureSpec

_INDENT = 24  # points, which leave room for a number
_LONGEST_PARAMETERS = 800  # characters; a parameter may hold thousands of numbers


class _Faces(NamedTuple):
    regular: Typeface
    bold: Typeface
    italic: Typeface


def write(lecture: LectureSpec, chapters: Sequence[Chapter], target: Path) -> None:
    (card, *body), faces = chapters, _faces(lecture.font)
    rows = paragraph(card.title, TextStyle(faces.bold, 26))
    rows += paragraph(card.message, TextStyle(faces.regular, 14, "muted"), gap=2)
    byline = " · ".join(filter(None, (lecture.author, lecture.date)))
    rows += paragraph(byline, TextStyle(faces.regular, 11), gap=6)
    rows.append(Row(12))
    sections = [_section(number, chapter, faces) for number, chapter in enumerate(body, 1)]
    entries = [_entry(number, chapter, faces) for number, chapter in enumerate(body, 1) if len(body) > 1]
    if entries:
        entries[0][0].gap = 9
        rows += [*(row for entry in entries for row in entry), Row(9)]
    rows += [row for section in sections for row in section]
    place(rows)
    for entry, (heading, *_) in zip(entries, sections, strict=False):
        entry[-1].lines.append(_flush_right(heading.page + 1, TextStyle(faces.regular, 11)))
    for page in range(rows[-1].page + 1):
        rows.append(Row(0, lines=[_flush_right(page + 1, TextStyle(faces.regular, 9, "muted"))], page=page))

    book = printed(rows, target.parent)
    for index, (chapter, (heading, *_)) in enumerate(zip(body, sections, strict=True)):
        view = Fit.xyz(top=heading.y + 2 * heading.above)
        book.add_outline_item(title=unicode(chapter.title), page_number=heading.page, fit=view)
        for row in entries[index] if entries else ():
            box = (LEFT, row.y - row.below, LEFT + COLUMN, row.y + row.above)
            book.add_annotation(row.page, Link(rect=box, target_page_index=heading.page, fit=view))
    book.metadata = None  # or it is the first object, and Poppler complains if that is long
    book.metadata = {"/Title": unicode(card.title), "/Subject": unicode(card.message)}
    book.add_metadata({"/Author": unicode(lecture.author)} if lecture.author else {})
    book.write(target)


def _faces(font: str | None) -> _Faces:
    """A user's font is one file, so it has no bold or italic."""
    face = typeface(font, TIMES)
    if face != TIMES:
        return _Faces(face, face, face)
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    bold, italic = (typeface(str(folder / f"STIXGeneral{name}.ttf"), TIMES) for name in ("Bol", "Italic"))
    return _Faces(face, bold, italic)


def _entry(number: int, chapter: Chapter, faces: _Faces) -> list[Row]:
    style = TextStyle(faces.regular, 11)
    title = paragraph(chapter.title or chapter.name, style, gap=2, indent=_INDENT, room=COLUMN - _INDENT)
    return _numbered(number, title, style)


def _section(number: int, chapter: Chapter, faces: _Faces) -> list[Row]:
    with blame(chapter.name):
        style = TextStyle(faces.bold, 16)
        title = paragraph(chapter.title or chapter.name, style, gap=26, indent=_INDENT, keep_with_next=True)
        rows = _numbered(number, title, style)
        italic = TextStyle(faces.italic, 12)
        rows += paragraph(chapter.message, italic, gap=2, indent=_INDENT, keep_with_next=True)
        rows += _figure(chapter.figure, faces) if chapter.figure else []
        beats = [own for beat in chapter.beats if (own := _beat(beat, faces))]
        if len(beats) > 1:
            beats[-2][-1].keep_with_next = True  # or the last beat may open a page alone
        rows += [row for beat in beats for row in beat]
    rows[-1].keep_with_next = False
    return rows


def _figure(pdf: bytes, faces: _Faces) -> list[Row]:
    reader = PdfReader(io.BytesIO(pdf))
    assert reader.metadata
    page, caption, parameters = reader.pages[0], reader.metadata.title, reader.metadata.subject
    stated = _literal(textwrap.shorten(parameters or "", _LONGEST_PARAMETERS, placeholder=" …"))
    rows = [
        Row(float(page.mediabox.height), figure=page, gap=10, keep_with_next=True),
        *paragraph(caption or "", TextStyle(faces.regular, 9), gap=5, indent=_INDENT, keep_with_next=True),
        *paragraph(stated, TextStyle(faces.regular, 9, "muted"), indent=_INDENT),
    ]
    rows[-1].below += 4
    return rows


def _beat(beat: TimedBeat, faces: _Faces) -> list[Row]:
    """A beat with no speech of its own says its caption, which is not printed twice."""
    speech = "" if beat.speech == unicode(beat.caption) else _literal(beat.speech)
    with blame(f"beat {beat.number}"):
        lead = TextStyle(faces.bold if speech else faces.regular, 10.5)
        rows = paragraph(beat.caption, lead, indent=_INDENT, keep_with_next=bool(speech))
        rows += paragraph(speech, TextStyle(faces.regular, 10.5), indent=_INDENT)
        for formula in beat.formulas:
            for row in rows[-1:]:
                row.keep_with_next = True
            rows += paragraph(formula, TextStyle(faces.regular, 10.5), gap=3, indent=2 * _INDENT)
    for first in rows[:1]:
        first.gap = 6
    return _numbered(beat.number, rows, TextStyle(faces.regular, 9))


def _numbered(number: int, rows: list[Row], style: TextStyle) -> list[Row]:
    for first in rows[:1]:
        first.lines.insert(0, Line(str(number), style._replace(role="muted")))
    return rows


def _flush_right(number: int, style: TextStyle) -> Line:
    return Line(str(number), style, COLUMN - Line(str(number), style).width)


def _literal(text: str) -> str:
    """Plain text as markup."""
    return re.sub(r"[$\\]", r"\\\g<0>", text)
