"""Writes a lecture's words as a script that the lecturer can edit or translate."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from duallyflat.diagrams.core.markup import one_line
from duallyflat.pipeline.config.scripts import STAMPS, normal_words, stamp
from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.spec.lecture_options import CARD, ChapterSpec, LectureSpec

_PREFACE = f"""\
# Edit or translate these words, and name this file under `script` in the manifest.
# A `caption` is shown: $\\theta$ is mathematics, and \\e{{...}} and \\m{{...}} give words their colours.
# A `speech` is read aloud, so write it as it sounds.
# A line that you delete or leave alone follows the topic and its parameters; `{STAMPS}` tells which.
# The recording for a beat is named like its heading, as in NAME-1.wav.
"""


def write(lecture: LectureSpec, chapters: Sequence[Chapter], target: Path) -> None:
    once = {spec.name: (spec, chapter) for spec, chapter in zip(lecture.chapters, chapters, strict=True)}
    tables = [table for name, pair in once.items() if name != CARD for table in _tables(*pair)]
    target.write_text("\n".join([_PREFACE, *tables]), encoding="utf-8")


def _tables(spec: ChapterSpec, chapter: Chapter) -> Iterator[str]:
    name = chapter.name if re.fullmatch(r"[A-Za-z0-9_-]+", chapter.name) else _quoted(chapter.name)
    lines = {0: {"title": chapter.title, "message": chapter.message}}
    lines |= {beat.number: {"caption": beat.template, "speech": beat.speech} for beat in chapter.beats}
    # What an earlier script has changed is the lecturer's, and gets no stamp.
    theirs = {(0, key) for key in lines[0] if getattr(spec.wording, key) is not None}
    theirs |= {(beat, "caption") for beat, _ in spec.wording.captions}
    theirs |= {(beat, "speech") for beat, _ in spec.speeches}
    stamps = [
        stamp(beat, key, normal_words(key, text))
        for beat, own in lines.items()
        for key, text in own.items()
        if (beat, key) not in theirs
    ]
    lines[0][STAMPS] = " ".join(stamps)
    for beat, own in lines.items():
        heading = f"[{name}.{beat}]\n" if beat else f"\n[{name}]\n"
        yield heading + "".join(f"{key} = {_quoted(one_line(text))}\n" for key, text in own.items())


def _quoted(text: str) -> str:
    """Inside three single quotes, backslashes and quotation marks can be typed as they are."""
    if re.search(r'[\\"]', text) and "'''" not in text and not re.search(r"[\x00-\x1f\x7f]", text):
        return f"'''{text}'''"
    return json.dumps(text, ensure_ascii=False)
