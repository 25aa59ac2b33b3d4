"""Ready-made H.264 frames that say "no change", which save encoding a hold.

Such a frame depends only on its number modulo 16. No version of x264 promises that, so it is put to a test.
"""

from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from av.codec.context import Flags
from av.video.frame import PictureType

from duallyflat.pipeline.media import h264

_WIDTH = 4  # bits
CYCLE = 2**_WIDTH  # x264 numbers the frames after a key frame modulo this


def renumbered(frame: bytes, number: int) -> bytes:
    """The encoder does not count the ready-made frames, so its own that follow them need other numbers."""
    return h264.with_frame_num(frame, _WIDTH, number % CYCLE)


def ready_made(encoder: Any) -> list[bytes]:
    """A cycle of packets by frame number, from an unused encoder. It is empty if they fail the test."""
    encoder.flags |= Flags.global_header
    grey = np.full((encoder.height * 3 // 2, encoder.width), 128, np.uint8)
    # Stripes that then move, so that the second picture is built from the first.
    stripes = (np.arange(encoder.width + 2) % 32 * 6 + 32).astype(np.uint8)
    pictures = [np.tile(row, (len(grey), 1)) for row in (stripes[2:], stripes[:-2])] + [grey] * (1 + CYCLE)
    packets: list[bytes] = []
    for number, picture in enumerate(pictures):
        frame = av.VideoFrame.from_numpy_buffer(picture, encoder.pix_fmt)
        frame.pts, frame.pict_type = number, PictureType.I if number in (0, 2) else PictureType.NONE
        packets += map(bytes, encoder.encode(frame))
    packets += map(bytes, encoder.encode())
    before, after, _, *unchanged = packets
    try:
        is_proven = _is_a_hold(encoder.extradata, before, unchanged, after)
    except (av.FFmpegError, ValueError):  # they cannot be decoded, or some frames are lost
        is_proven = False
    return [unchanged[-1], *unchanged[:-1]] if is_proven else []


def _is_a_hold(header: bytes, before: bytes, unchanged: list[bytes], after: bytes) -> bool:
    """Put between two frames, the packets must repeat the first exactly and leave the second as it was."""
    count, width = CYCLE + 1, h264.frame_num_bits(header)
    movie = [before, *unchanged, *unchanged[:1], renumbered(after, count + 1)]
    # FFmpeg hides a gap in the numbers, where other decoders stop.
    numbers = [h264.frame_num(h264.units_of_stream(packet), width) for packet in movie]
    if numbers != [number % 2**width for number in range(count + 2)]:
        return False
    first, second = _decoded(header, [before, after])
    pairs = zip(_decoded(header, movie), [first] * (1 + count) + [second], strict=True)
    return all(np.array_equal(shown, wanted) for shown, wanted in pairs)


def _decoded(header: bytes, packets: list[bytes]) -> Iterator[Any]:
    decoder: Any = av.CodecContext.create("h264", "r")
    decoder.extradata, decoder.options = header, {"err_detect": "explode+bitstream", "threads": "1"}
    for packet in [*map(av.Packet, packets), None]:
        yield from (frame.to_ndarray() for frame in decoder.decode(packet))
