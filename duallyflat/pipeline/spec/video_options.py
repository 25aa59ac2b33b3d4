"""How a video is to look: its size, its frame rate, and the limits on both."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from duallyflat.diagrams.core.story import NewBeat, Story
from duallyflat.errors import BadInput, unknown

SMALLEST_SIDE, LARGEST_SIDE = 16, 8192
SLOWEST, FASTEST = 1, 240  # frames a second
SHEET_WIDTH = 640  # pixels, of each picture on a contact sheet
LONGEST = 3 * 3600  # seconds

Size = tuple[int, int]
Durations = tuple[tuple[int, tuple[float, ...]], ...]  # by beat, the seconds of its shots


class Quality(NamedTuple):
    width: int
    height: int
    fps: Fraction


class Wording(NamedTuple):
    """The user's words in place of a scene's own, in our markup."""

    title: str | None = None
    message: str | None = None
    captions: tuple[tuple[int, str], ...] = ()  # by beat


QUALITIES = {
    "l": Quality(854, 480, Fraction(15)),
    "m": Quality(1280, 720, Fraction(30)),
    "h": Quality(1920, 1080, Fraction(60)),
    "p": Quality(2560, 1440, Fraction(60)),
    "k": Quality(3840, 2160, Fraction(60)),
}


@dataclass(frozen=True)
class VideoOptions:
    """What is None is left to the scene: 1080p60 in the dark theme, unless a user's own says otherwise."""

    size: Size | None = None
    fps: Fraction | None = None
    transparent: bool = False
    still: int | None = None  # the beat whose last frame a picture shows
    beats: tuple[int, int | None] | None = None  # the first and last of a movie, sheet or PDF, from 1
    sheet: bool = False
    theme: str | None = None
    colours: tuple[tuple[str, str], ...] = ()
    font: str | None = None
    wording: Wording | None = None
    story: Story = ()
    sweep: tuple[NewBeat, ...] = ()
    seconds: tuple[tuple[int, float], ...] = ()  # by beat, from the script
    durations: Durations = ()  # as its speech paces them
    # These three are for a PDF or an SVG.
    width: str | None = None
    without: tuple[str, ...] = ()
    outlines: bool = False
    # The rest are for a user's own scene.
    keeps_shape: bool = False  # the size is a quality's, and gives only the shorter side
    outlined: bool = False  # the movie carries the list of its beats, since another run may have other timing
    rests: bool = False  # it will stop between beats, so it needs the picture that each ends on

    @property
    def last_beat(self) -> int | None:
        return self.beats[1] if self.beats else self.still

    def chosen(self, count: int) -> range:
        """Which of so many beats are asked for, counting from 0."""
        first, last = self.beats[0] if self.beats else 1, self.last_beat or count
        if max(first, last) > count:
            key = "beats" if self.beats else "still"
            raise BadInput(f"{key}: there is no beat {max(first, last)}; the scene has {count}")
        return range(first - 1, last)


def fitted(shape: Size, room: Size) -> Size:
    """The largest size of that shape in the room. Shapes that differ only by rounding count as one."""
    scale = min(room[0] / shape[0], room[1] / shape[1])
    width, height = (
        most if most - side * scale < max(2, most / 500) else _even(side * scale)
        for side, most in zip(shape, room, strict=True)
    )
    return width, height


def at_resolution(shape: Size, shorter: int) -> Size:
    """That shape with this shorter side. 854x480 counts as 16:9, and so gives 1920x1080 at 1080."""
    wide = fitted((max(shape), min(shape)), QUALITIES["h"][:2]) == QUALITIES["h"][:2]
    ratio = 16 / 9 if wide else max(shape) / min(shape)
    longer = min(_even(shorter * ratio), LARGEST_SIDE)
    shorter = min(shorter, _even(LARGEST_SIDE / ratio))
    return (longer, shorter) if shape[0] > shape[1] else (shorter, longer)


def _even(length: float) -> int:
    return max(2, 2 * round(length / 2))


def checked_quality(letter: object) -> Quality:
    if str(letter).strip().lower() not in QUALITIES:
        raise unknown("quality", letter, QUALITIES)
    return QUALITIES[str(letter).strip().lower()]


def checked_size(size: object) -> tuple[int, int]:
    """From "1280x720" or [1280, 720]."""
    found = re.fullmatch(r"[\[(]?\s*(\d{1,9})\s*[x×, ]\s*(\d{1,9})\s*[\])]?", str(size).strip().lower())
    if not found:
        raise BadInput(f"expected a size in pixels such as 1280x720, not {size!r:.40}")
    width, height = int(found[1]), int(found[2])
    if min(width, height) < SMALLEST_SIDE or max(width, height) > LARGEST_SIDE:
        raise BadInput(
            f"{width}x{height} is past the limits of {SMALLEST_SIDE} to {LARGEST_SIDE} pixels a side"
        )
    if width % 2 or height % 2:
        raise BadInput(f"{width}x{height} has an odd side; use {width + width % 2}x{height + height % 2}")
    return width, height


def checked_fps(rate: object) -> Fraction:
    """From 30, 29.97 or "30000/1001"."""
    text = str(rate).strip()
    if not re.fullmatch(r"\d{1,9}(\.\d{1,20}|/[1-9]\d{0,8})?", text):
        raise BadInput(f"expected frames a second such as 30 or 29.97, not {rate!r:.40}")
    fps = Fraction(text).limit_denominator(1001)
    if not SLOWEST <= fps <= FASTEST:
        raise BadInput(f"{text} is past the limits of {SLOWEST} to {FASTEST} frames a second")
    # 23.976, 29.97 and 59.94 are short for the broadcast rates.
    broadcast = Fraction(round(fps) * 1000, 1001)
    return broadcast if fps.denominator > 1 and abs(fps - broadcast) < 0.005 else fps
