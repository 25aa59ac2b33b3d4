"""Puts beats on one clock, with their speech and subtitles. A beat holds until its speech ends."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from duallyflat.errors import BadInput, blame
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures.chapters import Chapter, TimedBeat
from duallyflat.pipeline.lectures.subtitles import Cue, reading_time
from duallyflat.pipeline.media import audio
from duallyflat.pipeline.media.audio import RATE, Sound
from duallyflat.pipeline.spec.lecture_options import CARD, LectureSpec

LONGEST_RECORDING = 30 * 60  # seconds
_AFTER_SENTENCE, _AFTER_BEAT = 0.3, 0.4  # seconds of silence; a beat's last sentence has both
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+(?![a-z\d])|(?<=[。！？])")


class PlacedBeat(NamedTuple):
    chapter: int  # its index
    beat: TimedBeat
    frames: range  # in the whole movie, including its hold
    cues: list[Cue]
    speech: Path | None  # its samples, from the beat's lead on

    @property
    def hold(self) -> int:
        """How many frames the beat's end is held for."""
        return len(self.frames) - len(self.beat.frames)


def place(chapters: Sequence[Chapter], lecture: LectureSpec, folder: Path, scratch: Path) -> list[PlacedBeat]:
    """Speech is kept on disk, so that memory does not grow with the lecture."""
    fps, start = chapters[0].quality.fps, 0
    placed: list[PlacedBeat] = []
    voice = None
    if lecture.voice:
        from duallyflat.pipeline.lectures.speech.tts import Voice

        voice = Voice(lecture.voice, folder, scratch)
    for index, chapter in enumerate(chapters):
        for beat in _announced(chapter) if chapter.name == CARD else chapter.beats:
            file = scratch / f"speech-{len(placed)}.pcm"
            cues = _speak(beat, voice.say if voice else None, float((start + beat.lead) / fps), file)
            if cues:
                needed = cues[-1].end + _AFTER_BEAT
            else:
                cues = _captions(beat, start, fps)
                # A single silent video keeps its own timing, as its movie is made without its subtitles.
                may_wait = (lecture.title is not None or lecture.is_narrated) and not beat.subcaptions
                needed = cues[0].start + reading_time(cues[0].text) if cues and may_wait else 0
                needed = max(needed, float(start / fps) + beat.reading if beat.reading else 0)
                cues = [cue._replace(end=max(cue.end, needed)) for cue in cues]
            stop = max(start + len(beat.frames), math.ceil(needed * fps))
            placed.append(PlacedBeat(index, beat, range(start, stop), cues, file if file.exists() else None))
            start = stop
    if voice:
        voice.close()
    return placed


def soundtrack(chapters: Sequence[Chapter], placed: Sequence[PlacedBeat], fps: Fraction) -> Iterator[Sound]:
    """One sound for each beat: the scene's own, and the speech over it. Nothing if all is silent."""
    with_sound = {index for index, each in enumerate(chapters) if each.clip and audio.has_sound(each.clip)}
    if not with_sound and not any(each.speech for each in placed):
        return
    loaded: dict[int, Sound] = {}
    for index, beat, frames, _, speech in placed:
        first, lead, last = (
            round(frame * RATE / fps) for frame in (frames.start, frames.start + beat.lead, frames.stop)
        )
        mix = np.zeros((last - first, 1 + bool(with_sound)), np.int32)
        if index in with_sound and (clip := chapters[index].clip):
            loaded = {index: loaded.get(index) or audio.read(clip, "stereo")}
            own = loaded[index].between(beat.frames.start / fps, beat.frames.stop / fps).samples[: len(mix)]
            mix[: len(own)] = own
        if speech:
            # The same samples in two channels would be 3 dB louder.
            spoken = np.fromfile(speech, np.int16)[:, None] / math.sqrt(mix.shape[1])
            mix[lead - first :][: len(spoken)] += spoken.astype(np.int32)
        yield Sound(np.clip(mix, -32768, 32767).astype(np.int16))


def _announced(card: Chapter) -> list[TimedBeat]:
    """A voice reads the title card, so that a lecture does not open in silence."""
    lines = [unicode(text) for text in (card.title, card.message) if text]
    speech = " ".join(line if re.search(r"[.!?…。！？]$", line) else f"{line}." for line in lines)
    return [beat._replace(speech=speech, lead=round(card.quality.fps / 2)) for beat in card.beats]


def _captions(beat: TimedBeat, start: int, fps: Fraction) -> list[Cue]:
    now = float(start / fps)
    if beat.subcaptions:
        return [Cue(now + first, now + last, text) for first, last, text in beat.subcaptions]
    text = unicode(beat.caption)
    return [Cue(now + float(beat.lead / fps), now + float(len(beat.frames) / fps), text)] if text else []


def _speak(beat: TimedBeat, say: Callable[[str], Sound] | None, now: float, file: Path) -> list[Cue]:
    """Writes the beat's speech to the file, if it has any, and gives the time of each utterance."""
    cues, written = [], 0
    for text, sound in _utterances(beat, say):
        length = round(RATE * max(len(sound.samples) / RATE + _AFTER_SENTENCE, reading_time(text)))
        with file.open("ab") as stream:
            np.pad(sound.samples.ravel(), (0, length - len(sound.samples))).tofile(stream)
        cues.append(Cue(now + written / RATE, now + (written + length) / RATE, text))
        written += length
    return cues


def _utterances(beat: TimedBeat, say: Callable[[str], Sound] | None) -> Iterator[tuple[str, Sound]]:
    if beat.recording:
        from duallyflat.pipeline.lectures.speech.loudness import levelled

        with blame(beat.recording.name):
            try:
                sound = audio.read(beat.recording, "mono", LONGEST_RECORDING)
            except (av.FFmpegError, IndexError):
                raise BadInput("it is not a sound file, or is damaged") from None
        yield beat.speech, levelled(sound)
    elif say:
        for sentence in filter(str.strip, _SENTENCE_END.split(beat.speech)):
            yield sentence, say(sentence)
