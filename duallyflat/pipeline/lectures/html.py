"""A lecture as one HTML file that plays with no network, a beat at a time."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from duallyflat.pipeline import templates
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.lectures.steps import Step, palette, plain, steps
from duallyflat.pipeline.spec.lecture_options import LectureSpec

_CHUNK = 3 * 2**18  # bytes; chunks of base64 join up only if this is a multiple of 3


def write(lecture: LectureSpec, chapters: Sequence[Chapter], target: Path) -> None:
    """The page is streamed, so that no clip is held in memory."""
    page = templates.load("deck.html").stream(
        lecture=lecture,
        plain=plain,
        palette=palette(lecture),
        quality=chapters[0].quality,
        steps=enumerate(steps(chapters)),
        background=lambda step: cache.kept(
            f"{step.name}.edge", lambda: _background(step.poster).encode()
        ).decode(),
        base64_jpeg=_base64_jpeg,
        base64_clip=lambda step: _base64_chunks(step.write_clip(target.with_name("step.mp4"))),
    )
    page.dump(str(target), "utf-8")


def _background(picture: Image.Image) -> str:
    """The commonest colour around its edge."""
    right, bottom = picture.width - 1, picture.height - 1
    edge = [(x, y) for x in range(0, right, 8) for y in (0, bottom)]
    edge += [(x, y) for y in range(0, bottom, 8) for x in (0, right)]
    ((colour, _),) = Counter(map(picture.getpixel, edge)).most_common(1)
    return f"rgb{colour}"


def _base64_jpeg(step: Step) -> str:
    """WebP would be half the size, but takes ten times as long."""
    return b64encode(step.poster_as("JPEG", quality=95, optimize=True)).decode()


def _base64_chunks(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            yield b64encode(chunk).decode()
