"""Writes a GIF as its frames arrive, each with its own palette, with delays that players honour."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from duallyflat.pipeline.media.tiles import Pixels, Sink, Tiles
from duallyflat.pipeline.spec.video_options import Quality

_SHORTEST, _LONGEST = 2, 60_000  # hundredths of a second; players slow a delay of 1 down to 10
_EXACT_COLOURS = 48


@contextmanager
def gif(path: Path, quality: Quality) -> Iterator[Sink]:
    with path.open("wb") as file:
        writer = _Writer(file, quality)
        yield writer.append
        writer.close()


class _Writer:
    def __init__(self, file: BinaryIO, quality: Quality) -> None:
        self._file, self._fps = file, Fraction(quality.fps)
        self._frames = self._clock = 0
        self._shown: Image.Image | None = None
        self._waiting: Image.Image | None = None  # its delay is known only when the next picture comes
        header, _ = GifImagePlugin.getheader(Image.new("P", quality[:2]), info={"loop": 0})
        file.writelines(header)

    def append(self, pixels: Pixels, count: int, changed: Tiles | None) -> None:
        picture = Image.fromarray(pixels).convert("RGB")
        if picture != self._waiting:
            # A picture that would last less than the shortest delay is dropped.
            if self._waiting and self._now() - self._clock >= _SHORTEST:
                self._write(self._waiting, self._now() - self._clock)
            self._waiting = picture
        self._frames += count

    def close(self) -> None:
        if self._waiting:
            self._write(self._waiting, max(self._now() - self._clock, _SHORTEST))
        self._file.write(b";")

    def _now(self) -> int:
        return round(100 * self._frames / self._fps)

    def _write(self, picture: Image.Image, delay: int) -> None:
        """Only the rectangle that changed is stored."""
        box = (0, 0, *picture.size)
        if self._shown:
            box = ImageChops.difference(picture, self._shown).getbbox() or (0, 0, 1, 1)
        part = _quantised(picture.crop(box))
        while delay:
            step = delay if delay <= _LONGEST else _LONGEST // 2
            self._file.writelines(
                GifImagePlugin.getdata(
                    part, box[:2], duration=10 * step, disposal=1, include_color_table=True
                )
            )
            self._clock, delay = self._clock + step, delay - step
        self._shown = picture


def _quantised(picture: Image.Image) -> Image.Image:
    """The commonest colours are kept exactly, and the rest of the palette is shared among the others."""
    counts = sorted(picture.getcolors(picture.width * picture.height) or [], reverse=True)
    exact = np.array([colour for _, colour in counts[:_EXACT_COLOURS]], dtype=np.uint8)
    rough = picture.quantize(256 - _EXACT_COLOURS, Image.Quantize.FASTOCTREE)
    indices = np.asarray(rough) + np.uint8(_EXACT_COLOURS)

    packed = np.asarray(picture.convert("RGBX")).view(np.uint32)[..., 0]
    keys = np.column_stack([exact, np.full(len(exact), 255, np.uint8)]).view(np.uint32)[:, 0]
    order = keys.argsort()
    nearest = order[np.minimum(np.searchsorted(keys[order], packed), len(keys) - 1)]
    result = Image.fromarray(np.where(keys[nearest] == packed, nearest, indices).astype(np.uint8))
    result.putpalette(
        exact.tobytes().ljust(3 * _EXACT_COLOURS, b"\0")
        + bytes(rough.getpalette() or [])[: 3 * (256 - _EXACT_COLOURS)]
    )
    return result
