"""Sound as samples: reading it from a file, and writing it in step with a picture."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from duallyflat.errors import BadInput
from duallyflat.pipeline.media import aac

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
    total = 0
    for frame in chain(frames, [None]):
        for part in resampler.resample(frame):
            parts.append(part.to_ndarray().ravel())
            total += part.samples
        if total > longest * RATE:
            raise BadInput(f"it is longer than the limit of {longest / 60:g} minutes")
    return Sound(np.concatenate(parts).reshape(-1, channels))


class Track:
    """Writes sounds end to end, in step with the picture, so that the file can be played as it arrives."""

    def __init__(self, output: Any, sounds: Iterable[Sound], codec: str) -> None:
        self._output, self._written, coming = output, 0.0, iter(sounds)
        self._packets: Iterator[Any] = iter(())
        if first := next(coming, None):
            layout, bits = ("stereo", 160_000) if first.samples.shape[1] == 2 else ("mono", 96_000)
            stream = output.add_stream(codec, rate=RATE, layout=layout)
            stream.bit_rate = bits
            encode = _spliced if codec == "aac" and first.rate == RATE else _encoded
            self._packets = encode(chain([first], coming), stream)

    def write_until(self, seconds: Fraction | float) -> None:
        due = float(seconds)
        while self._written < due and (packet := next(self._packets, None)) is not None:
            self._written = packet.pts / RATE
            self._output.mux(packet)

    def close(self) -> None:
        """Sound that outlasts the picture is kept."""
        self.write_until(np.inf)


def _encoded(sounds: Iterable[Sound], stream: Any) -> Iterator[Any]:
    written = 0
    for samples, rate in sounds:
        for start in range(0, len(samples), rate // 4):
            part = samples[start : start + rate // 4]
            frame = av.AudioFrame.from_ndarray(part.reshape(1, -1), format="s16", layout=stream.layout.name)
            frame.sample_rate, frame.pts, frame.time_base = rate, written, Fraction(1, rate)
            yield from stream.encode(frame)
            written += len(part)
    yield from stream.encode()


def _spliced(sounds: Iterable[Sound], stream: Any) -> Iterator[Any]:
    """The first packet only primes the decoder, and the last ends with the sound."""
    length, tick = 0, Fraction(1, RATE)

    def samples() -> Iterator[bytes]:
        nonlocal length
        for sound in sounds:
            length += len(sound.samples)
            yield sound.samples.tobytes()

    for start, content in zip(count(-aac.BLOCK, aac.BLOCK), aac.packets(samples(), stream.codec_context)):
        if start >= length:
            return
        packet = av.Packet(content)
        packet.stream, packet.time_base, packet.is_keyframe = stream, tick, True
        packet.pts, packet.dts, packet.duration = start, start, min(aac.BLOCK, length - start)
        yield packet
