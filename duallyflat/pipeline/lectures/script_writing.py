"""Writes a lecture's words as a script that the lecturer can edit or translate."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from duallyflat.diagrams.core.markup import one_line
from duallyflat.diagrams.core.translation import phrases_in
from duallyflat.layout.plain import spoken, unicode
from duallyflat.pipeline.config.scripts import STAMPS, normal_words, quoted, stamp
from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.spec.lecture_options import CARD, ChapterSpec, LectureSpec
from duallyflat.pipeline.spec.phrases import PHRASES, PHRASES_TABLE

_PREFACE = f"""\
# Edit or translate these words, and name this file under `script` in the manifest.
# A `caption` is shown: $\\theta$ is mathematics, and \\e{{...}} and \\m{{...}} give words their colours.
# A `speech` is read aloud, so write it as it sounds.
# Add `seconds = 8` to a beat to make it longer or shorter.
# A line that you delete or leave alone follows the topic and its parameters; `{STAMPS}` tells which.
# The recording for a beat is named like its heading, as in NAME-1.wav.
# The words in the pictures are at the end, under [{PHRASES_TABLE}].
"""
_PHRASES_PREFACE = f"""
# Keep the English on the left, and translate the right. Each phrase serves every chapter that has it.
# {{1}}, {{2}} and so on stand for numbers and formulas, and may come in any order.
[{PHRASES_TABLE}]
"""
_LONGEST_HINT = 40  # characters


def write(lecture: LectureSpec, chapters: Sequence[Chapter], target: Path) -> None:
    once = {spec.name: (spec, chapter) for spec, chapter in zip(lecture.chapters, chapters, strict=True)}
    tables = [table for name, pair in once.items() if name != CARD for table in _tables(*pair)]
    target.write_text("\n".join([_PREFACE, *tables, *_shared_phrases(lecture, chapters)]), encoding="utf-8")


def _tables(spec: ChapterSpec, chapter: Chapter) -> Iterator[str]:
    name = (
        chapter.name if re.fullmatch(r"[A-Za-z0-9_-]+", chapter.name) else quoted(chapter.name, is_key=True)
    )
    name = name.title() if name == PHRASES_TABLE else name  # case does not matter in a chapter's name
    lines = {0: {"title": chapter.title, "message": chapter.message}}
    lines |= {beat.number: {"caption": beat.template, "speech": beat.speech} for beat in chapter.beats}
    # What an earlier script has changed is the lecturer's, and gets no stamp.
    theirs = {(0, key) for key in lines[0] if getattr(spec.wording, key) is not None}
    theirs |= {(beat, "caption") for beat, _ in spec.wording.captions}
    theirs |= {(beat, "speech") for beat, _ in spec.speeches}
    # A caption that is made of phrases is translated with them.
    elsewhere = {
        (beat.number, key)
        for beat in chapter.beats
        if (found := {*phrases_in(beat.template)}) and found <= chapter.phrases.keys()
        for key in ("caption", "speech")
        if key == "caption" or beat.speech in (spoken(beat.caption), unicode(beat.caption))
    } - theirs
    stamps = [
        stamp(beat, key, normal_words(key, text))
        for beat, own in lines.items()
        for key, text in own.items()
        if (beat, key) not in theirs
    ]
    lines[0][STAMPS] = " ".join(stamps)
    for beat, own in lines.items():
        heading = f"[{name}.{beat}]\n" if beat else f"\n[{name}]\n"
        timed = "".join(f"seconds = {seconds:g}\n" for number, seconds in spec.seconds if number == beat)
        yield (
            heading
            + timed
            + "".join(
                "# " * ((beat, key) in elsewhere) + f"{key} = {quoted(one_line(text))}\n"
                for key, text in own.items()
            )
        )
    if spec.phrases:
        yield f"[{name}.{PHRASES_TABLE}]\n" + "".join(_entry(*pair) for pair in spec.phrases)


def _shared_phrases(lecture: LectureSpec, chapters: Sequence[Chapter]) -> Iterator[str]:
    """Each under the first chapter that has it. An earlier script's translations are all kept."""
    theirs, seen, sections = dict(lecture.phrases), set[str](), list[str]()

    def add(heading: str, phrases: Mapping[str, Sequence[str]], usual: Mapping[str, str]) -> None:
        new = [each for each in phrases if each not in seen]
        entries = [_entry(each, theirs.get(each, usual.get(each, each)), phrases[each]) for each in new]
        sections.extend([f"# {heading}\n" + "".join(entries)] if new else [])
        seen.update(new)

    for chapter in chapters:
        add(chapter.name, chapter.phrases, {})
    ours = {each: lecture.phrase(each) for each in PHRASES if lecture.title and each not in seen}
    add("The lecture's own", dict.fromkeys(ours, ()), ours)
    if stamps := " ".join(stamp(0, *pair) for pair in ours.items() if pair[0] not in theirs):
        sections[-1] += f'{STAMPS} = "{stamps}"\n'
    add("Not used here at present", {each: () for each, own in theirs.items() if own != each}, {})
    yield from (_PHRASES_PREFACE, *sections) if sections else ()


def _entry(english: str, own: str, values: Sequence[str] = ()) -> str:
    hints = (value if len(value) <= _LONGEST_HINT else f"{value[:_LONGEST_HINT]}…" for value in values)
    comment = "  ".join(f"{{{number}}} {hint}" for number, hint in enumerate(hints, 1))
    return f"{quoted(english, is_key=True)} = {quoted(own)}" + (comment and f"  # {comment}") + "\n"
