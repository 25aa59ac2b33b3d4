"""A lecture to print: its contents, and then each chapter as lecture notes. `handout.typ` has the look."""

import io
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from duallyflat.diagrams.core.themes import THEMES
from duallyflat.errors import blame
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures.chapters import Chapter, TimedBeat
from duallyflat.pipeline.markdown.spans import from_markup
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.slides import GUTTER, Slide, Span, Text
from duallyflat.pipeline.typesetting.blocks import VIEW, Blocks
from duallyflat.pipeline.typesetting.code import Code, call, joined
from duallyflat.pipeline.typesetting.text import content
from duallyflat.pipeline.typesetting.typesetter import Typesetter, source

_LONGEST_PARAMETERS = 800  # characters; a parameter may hold thousands of numbers
_LONGEST_HELD = 600  # characters of a speech that moves to the next page with what follows it
_spans = partial(from_markup, is_strict=False)


def write(lecture: LectureSpec, chapters: Sequence[Chapter], target: Path) -> None:
    card, *body = chapters
    facts = {"title": card.title, "description": card.message, "author": lecture.author}
    values = {"gutter": GUTTER, "facts": {key: unicode(text) for key, text in facts.items() if text}}
    with TemporaryDirectory(dir=target.parent) as folder:
        typesetter = Typesetter(Path(folder), THEMES["light"], lecture.font, lecture.language)
        parts = _Handout(lecture, typesetter).parts(card, body)
        target.write_bytes(typesetter.pdf(source(values, ("handout.typ", "blocks.typ"), parts)))


class _Handout:
    def __init__(self, lecture: LectureSpec, typesetter: Typesetter) -> None:
        self._lecture, self._typesetter = lecture, typesetter

    def parts(self, card: Chapter, chapters: Sequence[Chapter]) -> list[Code]:
        byline = " · ".join(filter(None, (self._lecture.author, self._lecture.date)))
        opening = call("opening", *map(self._markup, (card.title, card.message, byline)))
        body: list[Code] = []
        for number, chapter in enumerate(chapters, 1):
            with blame(chapter.name):
                body += self._chapter(number, chapter)
        titles = [content(_spans(each.title or each.name)) for each in chapters]
        contents = call("contents", self._set((Span(self._lecture.phrase("Contents")),)), titles)
        return [opening, *[contents] * (len(chapters) > 1), *body]

    def _chapter(self, number: int, chapter: Chapter) -> Iterator[Code]:
        title = chapter.title or chapter.name
        yield call("chapter", number, unicode(title), self._markup(title), self._markup(chapter.message))
        if chapter.figure:
            yield self._figure(chapter.figure)
        if chapter.slides:
            yield from self._slides(chapter)
            return
        beats = [beat for beat in chapter.beats if beat.caption or beat.speech or beat.formulas]
        for beat in beats:
            with blame(f"beat {beat.number}"):
                yield self._beat(beat, stays=[beat] == beats[-2:-1])  # or the last may open a page alone

    def _figure(self, pdf: bytes) -> Code:
        from pypdf import PdfReader

        facts = PdfReader(io.BytesIO(pdf)).metadata
        assert facts
        parameters = textwrap.shorten(facts.subject or "", _LONGEST_PARAMETERS, placeholder=" …")
        name = self._typesetter.stored(pdf, ".pdf")
        return call("plate", name, self._markup(facts.title or ""), self._set((Span(parameters),)))

    def _beat(self, beat: TimedBeat, *, stays: bool) -> Code:
        caption, speech = self._markup(beat.caption), self._set(_speech(beat))
        # On screen a line of formulas may gain another. On paper the whole line is enough.
        lines = {line: {part.strip("$ ") for part in line.split(r"\qquad")} for line in beat.formulas}
        whole = (line for line, parts in lines.items() if not any(parts < other for other in lines.values()))
        is_short = len(beat.speech) <= _LONGEST_HELD
        return call("beat", beat.number, caption, speech, [*map(self._markup, whole)], is_short, stays)

    def _slides(self, chapter: Chapter) -> Iterator[Code]:
        """A title that only repeats the heading above it is left out."""
        blocks = Blocks(self._typesetter, chapter.pictures, chapter.name, self._lecture.phrase)
        above, beats = chapter.title, iter(chapter.beats)
        for slide in chapter.slides:
            blocks.check(slide)
            steps = [next(beats) for _ in slide.notes]
            title, body = steps[0].caption, joined(self._with_notes(slide, steps, blocks))
            shown = self._set(slide.title) if title != above else None
            yield call("slide", unicode(title), shown, not slide.blocks, body)
            above = title or above

    def _with_notes(self, slide: Slide, steps: Sequence[TimedBeat], blocks: Blocks) -> Iterator[Code]:
        """A step's notes follow the block that it is in, so a list or a derivation is never cut."""
        told = 0
        for block in (*slide.blocks, None):
            past = block.step - 1 if block and block.kind != "footnote" else len(steps)
            speeches = filter(None, map(_speech, steps[told:past]))
            if said := [span for speech in speeches for span in (Span(" "), *speech)][1:]:
                yield call("said", self._set(tuple(said)))
            yield blocks.content([block] if block else [])
            told = max(told, past)

    def _markup(self, text: str) -> Code | None:
        return self._set(_spans(text))

    def _set(self, text: Text) -> Code | None:
        self._typesetter.check_spans(text)
        text = tuple(span._replace(text=span.text.replace("\ufeff", "")) for span in text if span.text)
        formulas = [content((span,)) for span in text if span.mathml]
        return call("within", VIEW, None, formulas, content(text)) if text else None


def _speech(beat: TimedBeat) -> Text:
    """A beat with no speech of its own says its caption, which is not printed twice."""
    if beat.notes or not beat.speech:
        return _spans(beat.notes)
    return () if beat.speech == unicode(beat.caption) else (Span(beat.speech),)
