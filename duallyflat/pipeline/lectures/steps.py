"""A lecture as the steps of a deck: one for each beat, with its own clip, its last frame and plain words."""

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from av.video.reformatter import Colorspace, Interpolation
from PIL import Image

from duallyflat.diagrams.core.themes import Look, Theme
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.lectures.cuts import cuts_of
from duallyflat.pipeline.media import audio, mux
from duallyflat.pipeline.media.mux import Cut
from duallyflat.pipeline.spec.lecture_options import LectureSpec

_END_HOLD = Fraction(1, 10)  # seconds that a beat's end is held, since a player may drop one frame
_UNWRITABLE = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")  # XML has no way to hold these


class Step(NamedTuple):
    chapter: str  # its title
    place: int  # in the chapter, counting from 1
    out_of: int
    caption: str
    speech: str  # empty if it only repeats the caption
    clip: Path  # to be moved or read before the next step is asked for
    seconds: float
    has_sound: bool
    poster: Image.Image


def steps(chapters: Sequence[Chapter], scratch: Path) -> Iterator[Step]:
    """One at a time, so that memory does not grow with the lecture. A clip keeps its scene's own sound."""
    clip = scratch / "step.mp4"
    for chapter in chapters:
        assert chapter.clip
        fps, title = chapter.quality.fps, plain(chapter.title)
        sound = audio.read(chapter.clip, "stereo") if audio.has_sound(chapter.clip) else None
        for place, beat in enumerate(chapter.beats, 1):
            hold = 0 if beat.rest is None else math.ceil(_END_HOLD * fps)
            cuts, caption = cuts_of(chapter, beat, hold), plain(beat.caption)
            start, end = beat.frames.start / fps, beat.frames.stop / fps
            own = [part] if sound and (part := sound.between(start, end)).samples.any() else []
            mux.join(cuts, clip, fps, own)
            speech = _UNWRITABLE.sub(" ", beat.speech)
            yield Step(
                title,
                place,
                len(chapter.beats),
                caption,
                "" if speech == caption else speech,
                clip,
                float(end - start + hold / fps),
                bool(own),
                _poster(cuts[-1], chapter),
            )


def plain(markup: str) -> str:
    return _UNWRITABLE.sub(" ", unicode(markup))


def palette(lecture: LectureSpec) -> Theme:
    return Look(lecture.theme or "dark", lecture.colours).palette()


def _poster(cut: Cut, chapter: Chapter) -> Image.Image:
    exactly = Interpolation.BICUBIC | Interpolation.FULL_CHR_H_INT | Interpolation.ACCURATE_RND
    frame = mux.last_frame(cut, chapter.quality.fps)
    return Image.fromarray(
        frame.to_ndarray(format="rgb24", src_colorspace=Colorspace.ITU709, interpolation=exactly)
    )
