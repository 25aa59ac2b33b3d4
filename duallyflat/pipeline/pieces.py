"""Cuts a film into pieces that any process can render, and names each by everything that it depends on."""

import hashlib
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from duallyflat.pipeline.digests import short_digest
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


def name_of(piece: Piece, film: Film, common: str) -> str:
    """`common` stands for what all pieces depend on."""
    recipes = [(film.recipe(take.shot), take.frames, take.total) for take in piece.takes]
    return short_digest(repr([common, recipes]))


def sample_of(piece: Piece, film: Film) -> str:
    """A digest of what is drawn part way through each shot.

    The user's code can alter ours as it runs, which no recipe shows. So their pieces are cached by this too.
    """
    digest = hashlib.sha256()
    for layer in (layer for take in piece.takes for layer in film.layers(take.shot, 0.4)):
        for points, *pen in outlines(layer.shape):
            digest.update(json.dumps([*pen, layer.opacity]).encode() + points.tobytes())
    return digest.hexdigest()[:40]


def _frames(found: list[Take]) -> int:
    return sum(len(take.frames) for take in found)
