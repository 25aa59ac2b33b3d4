"""Encodes a sound as AAC in pieces that are cut in its silences, and takes from the cache those that it has.

A packet describes two blocks, the one before it and its own, and a decoder adds the halves that overlap.
Where one piece ends and the next begins those halves are silent, so their packets join with no click or gap.
"""

import hashlib
import json
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise
from operator import itemgetter
from typing import Any

import av
import numpy as np

from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.fingerprints import program_digest

BLOCK = 1024  # samples
_MARGIN = 3  # silent blocks at each end of a sound, in which the encoder returns to its long windows
_LONGEST = 8192  # blocks, or three minutes; a longer piece is encoded as it comes, to save memory


def packets(samples: Iterable[bytes], model: Any) -> Iterator[bytes]:
    """For 16-bit samples, as the encoder `model` is set up. Silence follows them, which the caller drops."""
    for _, marked in groupby(_marked(_blocks(samples, 2 * BLOCK * model.layout.nb_channels)), itemgetter(0)):
        blocks = map(itemgetter(1), marked)
        piece = [*islice(blocks, _LONGEST)]
        yield from _kept(piece, model) if len(piece) < _LONGEST else _encoded(chain(piece, blocks), model)


def _blocks(samples: Iterable[bytes], size: int) -> Iterator[bytes]:
    left = b""
    for more in chain(samples, [bytes(size * 2 * (_MARGIN + 1))]):
        joined = left + more
        whole = len(joined) - len(joined) % size
        yield from (joined[start : start + size] for start in range(0, whole, size))
        left = joined[whole:]


def _marked(blocks: Iterable[bytes]) -> Iterator[tuple[bool, bytes]]:
    """Each block but the last few, and whether there is any sound within the margin of it."""
    ahead, since_sound = deque[bytes](), 2 * _MARGIN
    for block in blocks:
        since_sound = since_sound + 1 if block == bytes(len(block)) else 0
        ahead.append(block)
        if len(ahead) > _MARGIN:
            yield since_sound <= 2 * _MARGIN, ahead.popleft()


def _kept(piece: list[bytes], model: Any) -> Iterator[bytes]:
    def stored() -> bytes:
        return json.dumps([b64encode(packet).decode() for packet in _encoded(piece, model)]).encode()

    facts = f"{program_digest()} {model.sample_rate} {model.layout.name} {model.bit_rate}"
    name = hashlib.sha256(b"".join([facts.encode(), *piece])).hexdigest()[:40]
    return map(b64decode, json.loads(cache.kept(f"{name}.aac", stored)))


def _encoded(blocks: Iterable[bytes], model: Any) -> Iterator[bytes]:
    """A packet for each block. The encoder gives one more, whose place the next piece's first takes."""
    encoder: Any = av.CodecContext.create("aac", "w")
    encoder.sample_rate, encoder.layout, encoder.format = model.sample_rate, model.layout, model.format
    encoder.bit_rate, encoder.options = model.bit_rate, {"flags": "+bitexact"}

    def frame(block: bytes) -> av.AudioFrame:
        made = av.AudioFrame.from_ndarray(np.frombuffer(block, np.int16)[None], "s16", model.layout.name)
        made.sample_rate = model.sample_rate
        return made

    made = chain.from_iterable(map(encoder.encode, chain(map(frame, blocks), [None])))
    return (bytes(packet) for packet, _ in pairwise(made))
