"""A lecture as one HTML file that plays with no network, a beat at a time."""

import hashlib
import io
from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from duallyflat.pipeline import templates
from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.lectures.steps import palette, plain, steps
from duallyflat.pipeline.spec.lecture_options import LectureSpec

_CHUNK = 3 * 2**18  # bytes; chunks of base64 join up only if this is a multiple of 3


def write(lecture: LectureSpec, chapters: Sequence[Chapter], target: Path) -> None:
    """The page is streamed, so that no clip is held in memory."""
    page = templates.load("deck.html").stream(
        title=plain(lecture.title or ""),
        palette=palette(lecture),
        quality=chapters[0].quality,
        steps=enumerate(steps(chapters, target.parent)),
        sha256=lambda source: b64encode(hashlib.sha256(source.encode()).digest()).decode(),
        base64_webp=_base64_webp,
        base64_chunks=_base64_chunks,
    )
    page.dump(str(target), "utf-8")


def _base64_webp(picture: Image.Image) -> str:
    picture.save(webp := io.BytesIO(), "WEBP", quality=95, method=2)
    return b64encode(webp.getvalue()).decode()


def _base64_chunks(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            yield b64encode(chunk).decode()
