"""Writes a lecture's words as a script that the lecturer can edit or translate."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.lectures.telling import CARD, Telling

_PREFACE = """\
# Edit or translate these words, and name this file under `script` in the manifest.
# A `caption` is shown: $\\theta$ is mathematics, and \\e{...} and \\m{...} colour words as in the picture.
# A `speech` is read aloud, so write it as it sounds. Whatever you delete stays as it was.
# The recording for a beat is named like its heading, as in NAME-1.wav.
"""


def write(telling: Telling, chapters: Sequence[Chapter], target: Path) -> None:
    tables = [_PREFACE]
    for chapter in {chapter.name: chapter for chapter in chapters if chapter.name != CARD}.values():
        name = chapter.name if re.fullmatch(r"[A-Za-z0-9_-]+", chapter.name) else _quoted(chapter.name)
        tables.append(f"\n[{name}]\ntitle = {_quoted(chapter.title)}\nmessage = {_quoted(chapter.message)}\n")
        tables += [
            f"[{name}.{beat.number}]\ncaption = {_quoted(beat.template)}\nspeech = {_quoted(beat.speech)}\n"
            for beat in chapter.beats
        ]
    target.write_text("\n".join(tables), encoding="utf-8")


def _quoted(text: str) -> str:
    """Inside three single quotes, backslashes and quotation marks can be typed as they are."""
    if re.search(r'[\\"]', text) and "'''" not in text and text.isprintable():
        return f"'''{text}'''"
    return json.dumps(text, ensure_ascii=False)
