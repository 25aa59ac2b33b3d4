"""Cuts a film into pieces that any process can render, and names each by everything that it depends on."""

import hashlib
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from duallyflat.pipeline.encoders import KEY_INTERVAL
from duallyflat.scenes.film import Film
from duallyflat.scenes.outlines import outlines
from duallyflat.scenes.timeline import Take, takes


class Piece(NamedTuple):
    takes: list[Take]
    frames: int
    moving: int  # how many of those are painted


def cut(film: Film, fps: float, beats: range) -> Iterator[Piece]:
    """Pieces last a few seconds, about as long as from one key frame to the next, and never cross a beat."""
    longest = KEY_INTERVAL if fps > 30 else KEY_INTERVAL // 2
    for beat in beats:
        total = _frames(takes(film.shots, fps, beat))
        count = -(-total // longest)
        for first, stop in pairwise(total * number // max(count, 1) for number in range(count + 1)):
            found = takes(film.shots, fps, beat, first, stop)
            yield Piece(
                found, stop - first, _frames([take for take in found if film.shots[take.shot].changes])
            )


def name_of(piece: Piece, film: Film, common: str, *, sampled: bool) -> str:
    """`common` stands for what all pieces depend on.

    The user's code can alter ours as it runs, which no recipe shows. So their pieces are `sampled`: the name
    also covers what is drawn part way through each shot.
    """
    digest = hashlib.sha256(common.encode())
    for take in piece.takes:
        digest.update(repr((film.recipe(take.shot), take.frames, take.total)).encode())
        for layer in film.layers(take.shot, 0.4) if sampled else ():
            for points, *pen in outlines(layer.shape):
                digest.update(json.dumps([*pen, layer.opacity]).encode() + points.tobytes())
    return digest.hexdigest()[:40]


def _frames(found: list[Take]) -> int:
    return sum(len(take.frames) for take in found)
