"""A lecture as one HTML file that plays with no network, a beat at a time."""

import hashlib
import html
import io
import json
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import BinaryIO

from duallyflat.pipeline import templates
from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.lectures.steps import palette, plain, steps
from duallyflat.pipeline.spec.lecture_options import LectureSpec

_SCRIPTS = ("deck-player.js", "deck-presenter.js", "deck.js")
_WORDS = ("chapter", "place", "out_of", "caption", "speech", "has_sound")
_CHUNK = 3 * 2**18  # bytes; pieces of base64 join up only if this is a multiple of 3


def write(telling: LectureSpec, chapters: Sequence[Chapter], target: Path) -> None:
    colours = "".join(f"--{role}: {colour}; " for role, colour in palette(telling).items())
    style = f":root {{ {colours}}}\n{templates.read('deck.css')}"
    script = "\n".join(map(templates.read, _SCRIPTS))
    width, height, _ = chapters[0].quality
    page = Template(templates.read("deck.html")).substitute(
        title=html.escape(plain(telling.title or "")),
        style=style,
        style_hash=_hash(style),
        script_hash=_hash(script),
        width=width,
        height=height,
    )
    words = []
    # The template leaves the body open, and the clips go straight from the disk into it.
    with target.open("wb") as file:
        file.write(page.encode())
        for index, step in enumerate(steps(chapters, target.parent)):
            words.append({key: getattr(step, key) for key in _WORDS})
            poster = io.BytesIO()
            step.poster.save(poster, "WEBP", quality=95, method=2)
            _embed(file, f"poster-{index}", poster)
            with step.clip.open("rb") as clip:
                _embed(file, f"clip-{index}", clip)
        listed = json.dumps(words, ensure_ascii=False).replace("<", "\\u003c")
        file.write(f'<script type="application/json" id="steps">{listed}</script>\n'.encode())
        file.write(f"<script>{script}</script>\n".encode())


def _embed(file: BinaryIO, name: str, content: BinaryIO) -> None:
    """As text that the browser leaves alone until the player asks for it."""
    content.seek(0)
    file.write(f'<script type="text/plain" id="{name}">'.encode())
    while chunk := content.read(_CHUNK):
        file.write(b64encode(chunk))
    file.write(b"</script>\n")


def _hash(source: str) -> str:
    return "sha256-" + b64encode(hashlib.sha256(source.encode()).digest()).decode()
