"""Puts beats on one clock, with their speech and subtitles. A beat holds until its speech ends."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures.chapters import Chapter, TimedBeat
from duallyflat.pipeline.lectures.subtitles import Cue, reading_time
from duallyflat.pipeline.media import audio
from duallyflat.pipeline.media.aac import BLOCK
from duallyflat.pipeline.media.audio import RATE, Sound
from duallyflat.pipeline.spec.lecture_options import LectureSpec


class PlacedBeat(NamedTuple):
    chapter: int  # its index
    beat: TimedBeat
    frames: range  # in the whole movie, including its hold
    cues: list[Cue]

    @property
    def hold(self) -> int:
        """How many frames the beat's end is held for."""
        return len(self.frames) - len(self.beat.frames)


def place(chapters: Sequence[Chapter], lecture: LectureSpec) -> list[PlacedBeat]:
    fps, start = chapters[0].quality.fps, 0
    placed: list[PlacedBeat] = []
    # A single silent video keeps its own timing, so that it is the same with or without its subtitles.
    may_wait = lecture.title is not None or lecture.is_narrated
    for index, (spec, chapter) in enumerate(zip(lecture.chapters, chapters, strict=True)):
        for beat in chapter.beats:
            now, seconds = float(start / fps), dict(spec.seconds).get(beat.number)
            if beat.narration:
                cues, needed = _from(now, beat.narration.cues), now + beat.narration.end
            else:
                cues = _from(now, beat.subcaptions or _caption(beat, fps))
                waits = cues and may_wait and not beat.subcaptions and seconds is None
                needed = cues[0].start + reading_time(cues[0].text) if waits else 0
            if beat.reading and (seconds or not beat.narration):  # any other beat has its seconds in its clip
                needed = max(needed, now + (seconds or beat.reading))
            if not beat.narration:
                cues = [cue._replace(end=max(cue.end, needed)) for cue in cues]
            stop = max(start + len(beat.frames), math.ceil(needed * fps))
            placed.append(PlacedBeat(index, beat, range(start, stop), cues))
            start = stop
    return placed


def soundtrack(
    chapters: Sequence[Chapter], placed: Sequence[PlacedBeat], fps: Fraction, speech: Path | None
) -> Iterator[Sound]:
    """One sound for each beat: the scene's own, and the speech over it. Nothing if all is silent.

    The speech is read a beat at a time, so that memory does not grow with the lecture.
    """
    with_sound = {index for index, each in enumerate(chapters) if each.clip and audio.has_sound(each.clip)}
    if not with_sound and not any(each.beat.narration for each in placed):
        return
    loaded: dict[int, Sound] = {}
    mix = np.zeros((0, 1 + bool(with_sound)), np.int16)
    for index, beat, frames, _ in placed:
        first, last = (round(frame * RATE / fps) for frame in (frames.start, frames.stop))
        yield Sound(mix[:-BLOCK])
        early = len(mix[-BLOCK:])  # samples before the beat, in which its speech may start
        mix = np.pad(mix[-BLOCK:], ((0, last - first), (0, 0)))
        if index in with_sound and (clip := chapters[index].clip):
            loaded = {index: loaded.get(index) or audio.read(clip, "stereo")}
            own = (
                loaded[index].between(beat.frames.start / fps, beat.frames.stop / fps).samples[: last - first]
            )
            mix[early:][: len(own)] = own
        if speech and beat.narration:
            spoken = np.fromfile(speech, np.int16, beat.narration.samples, offset=beat.narration.place)[
                :, None
            ]
            # A voice moves by at most 11 ms to start with a block of the encoder's, so that it is encoded
            # the same wherever in the lecture the beat falls. A recording keeps its exact place.
            shift = 0 if beat.recording else round(first / BLOCK) * BLOCK - first
            under = mix[early + shift :][: len(spoken)]
            # The same samples in two channels would be 3 dB louder.
            under[:] = np.clip(under + spoken / math.sqrt(2), -32768, 32767) if with_sound else spoken
    yield Sound(mix)


def _caption(beat: TimedBeat, fps: Fraction) -> list[tuple[float, float, str]]:
    text = unicode(beat.caption)
    return [(float(beat.lead / fps), float(len(beat.frames) / fps), text)] if text else []


def _from(now: float, cues: Sequence[tuple[float, float, str]]) -> list[Cue]:
    return [Cue(now + start, now + end, text) for start, end, text in cues]
