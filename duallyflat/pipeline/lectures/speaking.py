"""Speaks all of a lecture, and paces its beats. This runs once, before its films are rendered.

Its file holds the samples of one beat after another, and then each beat's `Narration`.
"""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

import av
import numpy as np

from duallyflat.errors import BadInput, blame
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.dependencies.fingerprints import program_digest
from duallyflat.pipeline.lectures.chapters import Chapter, Narration, TimedBeat, attach
from duallyflat.pipeline.lectures.speech import loudness, pauses
from duallyflat.pipeline.lectures.speech.sentences import sentences
from duallyflat.pipeline.lectures.subtitles import reading_time
from duallyflat.pipeline.media import audio
from duallyflat.pipeline.media.audio import RATE, Sound
from duallyflat.pipeline.spec.lecture_options import CARD, LectureSpec
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.spec.tasks import Task
from duallyflat.scenes.engine.pacing import Span, to_speech

LONGEST_RECORDING = 30 * 60  # seconds
_AFTER_SENTENCE, _AFTER_BEAT = 0.3, 0.4  # seconds of silence; a beat's last sentence has both


class _Utterance(NamedTuple):
    text: str
    sound: Sound
    pause: float  # after it

    @property
    def seconds(self) -> float:
        """Long enough for its subtitle to be read."""
        return max(len(self.sound.samples) / RATE + self.pause, reading_time(self.text))


def write(lecture: LectureSpec, chapters: Sequence[Chapter], task: Task) -> None:
    found: dict[str, dict[int, Narration]] = {}
    with task.file.open("wb") as samples, ExitStack() as stack:
        say, language = None, lecture.language
        if lecture.voice:
            from duallyflat.pipeline.lectures.speech.tts import Voice

            voice = Voice(lecture.voice, task.output.folder, lecture.speech_rate)
            say, language = stack.enter_context(closing(voice)).say, voice.language
        for chapter in {each.name: each for each in chapters}.values():
            found[chapter.name] = {
                beat.number: _narration(beat, utterances, float(beat.lead / chapter.quality.fps), samples)
                for beat in (_announced(chapter) if chapter.name == CARD else chapter.beats)
                if (utterances := _utterances(beat, sentences(beat.speech, language), say))
            }
    attach(json.dumps(found), task.file)


def _announced(card: Chapter) -> list[TimedBeat]:
    """A voice reads the title card, so that a lecture does not open in silence."""
    lines = [unicode(text) for text in (card.title, card.message) if text]
    speech = " ".join(line if re.search(r"[.!?…。！？]$", line) else f"{line}." for line in lines)
    return [beat._replace(speech=speech, lead=round(card.quality.fps / 2)) for beat in card.beats]


def _utterances(beat: TimedBeat, texts: list[str], say: Callable[[str], Sound] | None) -> list[_Utterance]:
    """A recording is one utterance, unless its pauses show where its sentences start."""
    if not beat.recording:
        return [_Utterance(text, say(text), _AFTER_SENTENCE) for text in texts] if say else []
    with blame(beat.recording.name):
        try:
            sound = _levelled(beat.recording)
        except (av.FFmpegError, IndexError):
            raise BadInput("it is not a sound file, or is damaged") from None
    pieces = pauses.split(sound, texts)
    *others, last = zip(texts, pieces, strict=True) if pieces else [(beat.speech, sound)]
    return [*(_Utterance(*each, 0) for each in others), _Utterance(*last, _AFTER_SENTENCE)]


def _levelled(recording: Path) -> Sound:
    samples = cache.kept(
        short_digest([program_digest(), digest(recording), LONGEST_RECORDING]) + ".pcm",
        lambda: loudness.levelled(audio.read(recording, "mono", LONGEST_RECORDING)).samples.tobytes(),
    )
    return Sound(np.frombuffer(samples, np.int16)[:, None])


def _narration(
    beat: TimedBeat, utterances: Sequence[_Utterance], lead: float, samples: BinaryIO
) -> Narration:
    """Adds the beat's sound to `samples`."""
    spans, lengths = [Span(*each) for each in beat.spans], [each.seconds for each in utterances]
    lengths[-1] += _AFTER_BEAT
    durations, starts = to_speech(spans, lead, lengths)
    place, written = samples.tell(), 0
    for start, (_, sound, _) in zip(starts, utterances, strict=True):
        silence = max(round(start * RATE) - written, 0)
        samples.write(bytes(2 * silence) + sound.samples.tobytes())
        written += silence + len(sound.samples)
    cues = [(start, start + each.seconds, each.text) for start, each in zip(starts, utterances, strict=True)]
    is_retimed = durations != [span.seconds for span in spans]
    return Narration(place, written, cues, starts[-1] + lengths[-1], durations if is_retimed else [])
