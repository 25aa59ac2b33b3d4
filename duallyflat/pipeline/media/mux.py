"""Joins segments and sound into a movie, without encoding the picture again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import av

from duallyflat.errors import Failure
from duallyflat.pipeline.media import encoders, h264, timed_text
from duallyflat.pipeline.media.audio import Sound, Track
from duallyflat.pipeline.spec.video_options import Quality


class Cut(NamedTuple):
    """A movie, or some `frames` of it from a key frame on. In H.264, the last may last `hold` more frames."""

    path: Path
    frames: range | None = None
    hold: int = 0


class ChapterMark(NamedTuple):
    title: str
    frames: range


def join(
    cuts: Sequence[Cut],
    target: Path,
    fps: Fraction,
    sound: Iterable[Sound] = (),
    chapters: Sequence[ChapterMark] = (),
    tags: Mapping[str, str] | None = None,
    subtitles: Sequence[tuple[float, float, str]] = (),
    language: str = "und",
) -> None:
    """Copies packets onto one frame clock, with the index at the front for streaming."""
    with encoders.new_movie(target, index_first=True) as output:
        with av.open(str(cuts[0].path)) as first:
            model = first.streams.video[0]
            stream: Any = output.add_stream_from_template(model, opaque=True)
            stream.metadata.update({k: v for k, v in model.metadata.items() if k.lower() == "alpha_mode"})
            header: Any = model.codec_context.extradata
            is_h264 = model.codec_context.name == "h264"
        output.metadata.update(tags or {})
        output.set_chapters([_chapter(number, mark, fps) for number, mark in enumerate(chapters)])
        track = Track(output, sound, "libopus" if target.suffix == ".webm" else "aac")
        text = timed_text.TextTrack(output, subtitles)
        for each in (*output.streams.audio, *output.streams.subtitles):
            each.metadata["language"] = timed_text.language_code(language)
        packets = (packet for cut in cuts for packet in _packets(cut, fps, header, target))
        tick = 1 / fps
        for number, packet in enumerate(_with_distinct_keys(packets, header) if is_h264 else packets):
            packet.stream, packet.time_base = stream, tick
            packet.pts, packet.dts, packet.duration = number, number, 1
            output.mux(packet)
            track.write_until((number + 1) / fps)
            text.write_until((number + 1) / fps)
        track.close()
    if text.is_written:
        timed_text.switch_off(target)


def last_frame(cut: Cut, fps: Fraction) -> av.VideoFrame:
    with av.open(str(cut.path)) as source:
        stream: Any = source.streams.video[0]
        last = round(((cut.frames.stop if cut.frames else stream.frames) - 1) / fps / stream.time_base)
        source.seek(last, stream=stream)
        return next(frame for frame in source.decode(stream) if frame.pts >= last)


def _chapter(number: int, mark: ChapterMark, fps: Fraction) -> Any:
    times = {"start": mark.frames.start, "end": mark.frames.stop, "time_base": 1 / fps}
    return times | {"id": number, "metadata": {"title": mark.title}}


def _packets(cut: Cut, fps: Fraction, header: bytes | None, target: Path) -> Iterator[Any]:
    with av.open(str(cut.path), options={"skip_frame": "all"}) as source:  # or opening it decodes a frame
        stream: Any = source.streams.video[0]
        if stream.codec_context.extradata != header:
            raise Failure("its parts are encoded in different ways, and cannot be joined")
        quality, since_key = Quality(stream.width, stream.height, fps), 0
        if cut.frames:
            source.seek(round(cut.frames.start / fps / stream.time_base), stream=stream)
        packets = (packet for packet in source.demux(stream) if packet.size)
        for packet in islice(packets, len(cut.frames) if cut.frames else None):
            since_key = 1 if packet.is_keyframe else since_key + 1
            yield packet
    # Ready-made frames last until a key frame is due, and the rest of the hold is encoded as a still.
    interval = encoders.key_interval(fps, encoders.STILL_KEY_INTERVAL)
    ready = min(cut.hold, max(interval - since_key, 0))
    cycle = (
        [h264.for_file(h264.units_of_stream(each)) for each in encoders.unchanged(quality, False)]
        if ready
        else []
    )
    ready = ready if cycle else 0
    for number in range(since_key, since_key + ready):
        yield av.Packet(cycle[number % len(cycle)])
    if cut.hold > ready and cycle and cut.frames and len(cut.frames) == 1:  # it is a still already
        yield from _packets(cut._replace(hold=cut.hold - ready - 1), fps, header, target)
    elif cut.hold > ready:
        still = target.with_stem(f"{target.stem}-held")
        encoders.write_still(still, quality, last_frame(cut, fps), cut.hold - ready)
        yield from _packets(Cut(still), fps, header, target)
        still.unlink()


def _with_distinct_keys(packets: Iterable[Any], header: bytes) -> Iterator[Any]:
    keys = h264.KeyFrames(header)
    for packet in packets:
        if packet.is_keyframe:
            key = av.Packet(keys.distinct(bytes(packet)))
            key.is_keyframe = True
            yield key
        else:
            yield packet
