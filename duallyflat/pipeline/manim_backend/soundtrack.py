"""Moves a scene's sounds and subcaptions to the movie's time. Unlike Manim's, it omits what is skipped."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from manim.scene.scene_file_writer import SceneFileWriter

from duallyflat.pipeline.media.audio import Sound

_INSTANT = 1e-6  # seconds


class Moment(NamedTuple):
    scene_time: float = 0
    movie_time: float = 0


class AddedSound(NamedTuple):
    segment: Any  # pydub's
    time: float | None  # the scene's; with none, it follows the sounds before it
    added: Moment  # when the scene asked for it
    gain_to_background: Any = None


class Clock:
    """Turns the scene's time into the movie's, by interpolating between the moments that were marked."""

    def __init__(self) -> None:
        self._moments = [Moment()]

    def mark(self, scene_time: float, movie_time: float) -> Moment:
        self._moments.append(Moment(scene_time, movie_time))
        return self._moments[-1]

    def start(self, time: float, added: Moment) -> float:
        """A section with no animation takes none of the scene's time, so `added` tells which end is meant."""
        is_now = abs(time - added.scene_time) < _INSTANT
        return added.movie_time if is_now else self._movie_time(time + _INSTANT)

    def end(self, time: float) -> float:
        return self._movie_time(time - _INSTANT)

    def skips(self, time: float) -> bool:
        return self._movie_time(time + 2 * _INSTANT) - self._movie_time(time + _INSTANT) < _INSTANT / 2

    def _movie_time(self, time: float) -> float:
        scene_times, movie_times = np.transpose(self._moments)
        return float(np.interp(time, scene_times, movie_times) + max(time - scene_times[-1], 0))


def mixed(sounds: Iterable[AddedSound], clock: Clock, writer_settings: Any) -> Sound | None:
    mix = SceneFileWriter(writer_settings)
    for segment, time, added, gain in sounds:
        if time is None:
            mix.add_audio_segment(segment, None, gain)
        elif time <= added.scene_time:  # it keeps its offset from that moment, whatever was skipped before
            start = added.movie_time + time - added.scene_time + _INSTANT
            mix.add_audio_segment(segment[max(-1000 * start, 0) :], max(start, 0), gain)
        elif not clock.skips(time):
            mix.add_audio_segment(segment, clock.start(time, added), gain)
    if not mix.includes_sound:
        return None
    audio = mix.audio_segment.set_sample_width(2)
    audio = audio if audio.channels <= 2 else audio.set_channels(1)
    return Sound(np.frombuffer(audio.raw_data, np.int16).reshape(-1, audio.channels), audio.frame_rate)


def shown(
    subcaptions: Sequence[Any], added: Mapping[int, Moment], clock: Clock
) -> list[tuple[float, float, str]]:
    """The start, end and text of those that are not skipped. `added` is by index."""
    timed = []
    for index, each in enumerate(subcaptions):
        start = clock.start(each.start.total_seconds(), added.get(index, Moment()))
        end = clock.end(each.end.total_seconds())
        if end - start > 1e-3:
            timed.append((start, end, each.content))
    return sorted(timed, key=lambda each: each[0])
