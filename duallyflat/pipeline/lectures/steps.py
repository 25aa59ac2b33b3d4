"""A lecture as the steps of a deck: one for each beat, with its own clip, its last frame and plain words."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from PIL import Image

from duallyflat.diagrams.core.themes import Look, Theme
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.dependencies.fingerprints import program_digest
from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.lectures.cuts import cuts_of
from duallyflat.pipeline.media import audio, mux
from duallyflat.pipeline.media.audio import Sound
from duallyflat.pipeline.media.mux import Cut
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.portable import short_digest

_END_HOLD = Fraction(1, 10)  # seconds that a beat's end is held, since a player may drop one frame
_UNWRITABLE = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")  # XML has no way to hold these
_EXACTLY = Interpolation.BILINEAR | Interpolation.FULL_CHR_H_INT | Interpolation.ACCURATE_RND


@dataclass(frozen=True)
class Step:
    """What is made from its frames is cached, so a lecture with new words decodes and joins nothing."""

    chapter: str  # its title
    place: int  # in the chapter, counting from 1
    out_of: int
    caption: str
    speech: str  # empty if it only repeats the caption
    cuts: list[Cut]
    fps: Fraction
    sound: Sound | None  # its scene's own
    seconds: float
    motion: float  # the seconds after which the picture stays as it is
    end: Cut  # up to the first frame that shows the beat's end, so that its hold is not decoded
    name: str  # in the cache

    @cached_property
    def poster(self) -> Image.Image:
        frame = _converter().reformat(
            mux.last_frame(self.end, self.fps),
            format="rgb24",
            src_colorspace=Colorspace.ITU709,
            interpolation=_EXACTLY,
            threads=1,
        )
        return Image.fromarray(frame.to_ndarray())

    def poster_as(self, format: str, **options: Any) -> bytes:
        """The arguments are Pillow's."""

        def saved() -> bytes:
            self.poster.save(file := io.BytesIO(), format, **options)
            return file.getvalue()

        return cache.kept(f"{short_digest([self.name, options])}.{format}", saved)

    @property
    def is_still(self) -> bool:
        """Whether the poster is all there is to it."""
        return not self.motion and self.sound is None

    def write_clip(self, target: Path) -> Path:
        if not cache.fetch(name := self.name + target.suffix, target):
            mux.join(self.cuts, target, self.fps, [self.sound] if self.sound else [])
            cache.keep(name, target)
        return target


def steps(chapters: Sequence[Chapter]) -> Iterator[Step]:
    """One at a time, so that memory does not grow with the lecture."""
    for chapter in chapters:
        assert chapter.clip
        fps, title, content = chapter.quality.fps, plain(chapter.title), digest(chapter.clip)
        sound = audio.read(chapter.clip, "stereo") if audio.has_sound(chapter.clip) else None
        for place, beat in enumerate(chapter.beats, 1):
            hold = 0 if beat.rest is None else math.ceil(_END_HOLD * fps)
            start, end = beat.frames.start / fps, beat.frames.stop / fps
            caption, speech = plain(beat.caption), _UNWRITABLE.sub(" ", beat.speech)
            last = beat.frames[beat.motion] if beat.rest is None else beat.rest
            yield Step(
                title,
                place,
                len(chapter.beats),
                caption,
                "" if speech == caption else speech,
                cuts_of(chapter, beat, hold),
                fps,
                part if sound and (part := sound.between(start, end)).samples.any() else None,
                float(end - start + hold / fps),
                float(end - start if hold else beat.motion / fps),
                Cut(chapter.clip, range(last + 1)),
                short_digest([program_digest(), content, repr((beat.frames, beat.rest, last, fps))]),
            )


def plain(markup: str) -> str:
    return _UNWRITABLE.sub(" ", unicode(markup))


def palette(lecture: LectureSpec) -> Theme:
    return Look(lecture.theme or "dark", lecture.colours).palette()


@lru_cache(1)
def _converter() -> VideoReformatter:
    """Setting one up takes longer than converting a frame."""
    return VideoReformatter()
