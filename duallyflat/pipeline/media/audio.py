"""Sound as samples: reading it from a file, and writing it in step with a picture."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from duallyflat.errors import BadInput

RATE = 48000


class Sound(NamedTuple):
    samples: NDArray[np.int16]  # (count, channels)
    rate: int = RATE

    def between(self, start: Fraction, end: Fraction) -> "Sound":
        return Sound(self.samples[round(start * self.rate) : round(end * self.rate)], self.rate)


def has_sound(path: Path) -> bool:
    with av.open(str(path)) as source:
        return bool(source.streams.audio)


def read(path: Path, layout: str, longest: float = np.inf) -> Sound:
    """At 48 kHz, as "mono" or "stereo". A sound of more than `longest` seconds is refused."""
    # Through a file object, so that FFmpeg takes no part of the name for a protocol.
    with path.open("rb") as file, av.open(file, "r") as source:
        return resampled(source.decode(audio=0), layout, longest)


def resampled(frames: Iterable[av.AudioFrame], layout: str, longest: float = np.inf) -> Sound:
    resampler, channels = av.AudioResampler("s16", layout, RATE), 1 + (layout == "stereo")
    parts: list[Any] = [np.zeros(0, np.int16)]
    count = 0
    for frame in chain(frames, [None]):
        for part in resampler.resample(frame):
            parts.append(part.to_ndarray().ravel())
            count += part.samples
        if count > longest * RATE:
            raise BadInput(f"it is longer than the limit of {longest / 60:g} minutes")
    return Sound(np.concatenate(parts).reshape(-1, channels))


class Track:
    """Writes sounds end to end, in step with the picture, so that the file can be played as it arrives."""

    def __init__(self, output: Any, sounds: Iterable[Sound], codec: str) -> None:
        self._output, self._coming, self._written = output, iter(sounds), 0
        self._left = next(self._coming, None)
        self._stream = None
        if self._left:
            self._layout = "stereo" if self._left.samples.shape[1] == 2 else "mono"
            bits = "160k" if self._layout == "stereo" else "96k"
            self._stream = output.add_stream(codec, rate=RATE, layout=self._layout, options={"b": bits})

    def write_until(self, seconds: Fraction | float) -> None:
        while self._left and self._written < seconds * self._left.rate:
            (samples, rate), count = self._left, self._left.rate // 4
            self._left = Sound(samples[count:], rate) if len(samples) > count else next(self._coming, None)
            if len(samples := samples[:count]) and self._stream:
                frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="s16", layout=self._layout)
                frame.sample_rate, frame.pts, frame.time_base = rate, self._written, Fraction(1, rate)
                self._output.mux(self._stream.encode(frame))
                self._written += len(samples)

    def close(self) -> None:
        """Sound that outlasts the picture is kept."""
        if self._stream:
            self.write_until(np.inf)
            self._output.mux(self._stream.encode())
