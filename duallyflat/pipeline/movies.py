"""Joins segments and sound into a movie that plays right everywhere."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from duallyflat.pipeline.encoders import EXACT


class Sound(NamedTuple):
    samples: NDArray[np.int16]  # (count, channels)
    rate: int

    def between(self, start: Fraction, end: Fraction) -> "Sound":
        return Sound(self.samples[round(start * self.rate) : round(end * self.rate)], self.rate)


def join(segments: Iterable[Path], target: Path, fps: Fraction, sound: Sound | None = None) -> None:
    """Copy the segments' packets onto one frame clock, with the index at the front for streaming."""
    is_webm = target.suffix == ".webm"
    index = {"cues_to_front": "1"} if is_webm else {"movflags": "+faststart"}
    with av.open(str(target), "w", options=EXACT | index) as output:
        stream, track, written = None, None, 0
        for path in segments:
            with av.open(str(path)) as source:
                if stream is None:
                    stream = output.add_stream_from_template(source.streams.video[0], opaque=True)
                    stream.metadata.update(
                        {
                            k: v
                            for k, v in source.streams.video[0].metadata.items()
                            if k.lower() == "alpha_mode"
                        }
                    )
                    track = _Track(output, sound, "libopus" if is_webm else "aac") if sound else None
                for packet in filter(lambda packet: packet.size, source.demux(video=0)):
                    packet.stream, packet.time_base = stream, 1 / fps
                    packet.pts, packet.dts, packet.duration = written, written, 1
                    output.mux(packet)
                    written += 1
                    if track:
                        track.write_until(written / fps)
        if track:
            track.close()


class _Track:
    """Sound, written in step with the picture so that the file can be played as it arrives."""

    def __init__(self, output: Any, sound: Sound, codec: str) -> None:
        self._output, self._sound, self._written = output, sound, 0
        self._layout = "stereo" if sound.samples.shape[1] == 2 else "mono"
        self._stream = output.add_stream(codec, rate=48000, layout=self._layout, options={"b": "160k"})

    def write_until(self, seconds: Fraction) -> None:
        samples = self._sound.samples[self._written : round(seconds * self._sound.rate)]
        if len(samples):
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="s16", layout=self._layout)
            frame.sample_rate, frame.pts, frame.time_base = (
                self._sound.rate,
                self._written,
                Fraction(1, self._sound.rate),
            )
            self._output.mux(self._stream.encode(frame))
            self._written += len(samples)

    def close(self) -> None:
        """Sound that outlasts the picture is kept."""
        self.write_until(Fraction(len(self._sound.samples), self._sound.rate))
        self._output.mux(self._stream.encode())
