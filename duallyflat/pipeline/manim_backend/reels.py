"""A reel is a file of frames, each written as its changes from the last. Equal frames give equal bytes."""

import hashlib
import marshal
from collections.abc import Iterator
from itertools import compress, count
from operator import ne
from pathlib import Path
from typing import Any

import numpy as np

from duallyflat.pipeline.manim_backend.drawings import Bitmap, Frame, Shape

_NOTHING = Frame((0, 0), b"", (), b"")
_BY_VALUE = 2  # later versions of marshal's format also say which objects are the same one
_LENGTH = 8  # bytes, before each frame

Patch = bytes | tuple[bytes, bytes]  # all the pixels, or the places and values of those that are new


class Reel:
    def __init__(self, path: Path) -> None:
        self.path, self.size = path, 0
        self.changes = 0  # how many frames differ from the one before
        self._file, self._digest = path.open("wb"), hashlib.sha256()
        self._written = self._held = _NOTHING
        self._repeats = 0

    def add(self, frame: Frame, repeats: int) -> None:
        if frame != self._held:
            self._write()
            self._held, self._repeats = frame, 0
            self.changes += 1
        self._repeats += repeats

    def close(self) -> str:
        """Gives a digest of all that it draws."""
        with self._file:
            self._write()
        return self._digest.hexdigest()

    def _write(self) -> None:
        if not self._repeats:
            return
        frame, before, self._written = self._held, self._written, self._held
        new, old = frame.drawings, before.drawings + (None,) * (len(frame.drawings) - len(before.drawings))
        changed = {
            place: tuple(new[place]) if isinstance(new[place], Shape) else _packed(new[place], old[place])
            for place in compress(count(), map(ne, new, old))
        }
        background = _patch(frame.background, before.background)
        data = marshal.dumps(
            (self._repeats, frame.size, background, frame.margin, len(new), changed), _BY_VALUE
        )
        self._digest.update(data)
        self.size += self._file.write(len(data).to_bytes(_LENGTH)) + self._file.write(data)


def frames_in(path: Path) -> Iterator[tuple[Frame, int]]:
    """Each with how many times it repeats."""
    frame = _NOTHING
    with path.open("rb") as file:
        while length := int.from_bytes(file.read(_LENGTH)):
            repeats, size, background, margin, total, changed = marshal.loads(file.read(length))
            drawings: list[Any] = [*frame.drawings[:total], *[None] * (total - len(frame.drawings))]
            for place, fields in changed.items():
                if len(fields) == len(Shape._fields):
                    drawings[place] = Shape._make(fields)
                else:
                    drawings[place] = Bitmap(_patched(_pixels(drawings[place]), fields[0]), *fields[1:])
            frame = Frame(size, _patched(frame.background, background), tuple(drawings), margin)
            yield frame, repeats


def _packed(bitmap: Any, before: object) -> tuple[Any, ...]:
    return _patch(bitmap.pixels, _pixels(before)), *bitmap[1:]


def _pixels(drawing: object) -> bytes:
    return drawing.pixels if isinstance(drawing, Bitmap) else b""


def _patch(pixels: bytes, before: bytes) -> Patch:
    if len(pixels) != len(before):
        return pixels
    if pixels == before:
        return b"", b""
    new = np.frombuffer(pixels, np.uint32)
    differs = new != np.frombuffer(before, np.uint32)
    if 4 * np.count_nonzero(differs) > len(new):
        return pixels
    return np.flatnonzero(differs).astype(np.uint32).tobytes(), new[differs].tobytes()


def _patched(before: bytes, patch: Patch) -> bytes:
    if isinstance(patch, bytes):
        return patch
    places, values = (np.frombuffer(each, np.uint32) for each in patch)
    if not len(places):
        return before
    pixels = np.frombuffer(before, np.uint32).copy()
    pixels[places] = values
    return pixels.tobytes()
