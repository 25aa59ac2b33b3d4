"""Reads pictures back: pixels of figures and videos."""

from contextlib import ExitStack, contextmanager

import av
import numpy as np
from click.testing import CliRunner

from duallyflat import scenes
from duallyflat.diagrams.core.catalog import entry
from duallyflat.figures.patching import patched
from duallyflat.render import main


def run(*args):
    return CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)


def framed(size):
    from manim import tempconfig

    return tempconfig({"pixel_width": size[0], "pixel_height": size[1]})


@contextmanager
def shortcuts():
    """Manim's methods are replaced as they are in a worker, but only within the block."""
    from duallyflat.pipeline.manim_backend.shortcuts import take_shortcuts

    with ExitStack() as undo:
        take_shortcuts(lambda *change: undo.enter_context(patched(*change)))
        yield


def film_of(topic, params=None, size=(1920, 1080)):
    with framed(size):
        return getattr(scenes, entry(topic).class_name).film(params or {})


def rgb(colour):
    return np.array(list(bytes.fromhex(colour[1:])), dtype=float)


def last_frame(path):
    """Decoded as a player would, by the standard BT.709 formulas and not by FFmpeg's."""
    with av.open(str(path)) as container:
        for frame in container.decode(video=0):
            last = frame
    planes = [
        np.frombuffer(p, np.uint8).reshape(p.height, -1)[:, : p.width].astype(float) for p in last.planes
    ]
    y = (planes[0] - 16) / 219
    cb, cr = (np.kron((plane - 128) / 224, np.ones((2, 2))) for plane in planes[1:])
    red, blue = y + 1.5748 * cr, y + 1.8556 * cb
    return 255 * np.stack([red, (y - 0.2126 * red - 0.0722 * blue) / 0.7152, blue], axis=-1)


def blob_centre(pixels, colour, near, radius):
    """The centre (x, y from the top left) of the pixels of one colour around a point."""
    rows, columns = np.nonzero(np.abs(pixels[..., :3] - rgb(colour)).max(axis=-1) < 45)
    spots = np.column_stack([columns, rows]) + 0.5
    spots = spots[np.hypot(*(spots - near).T) < radius]
    assert len(spots) > 10
    return spots.mean(axis=0)


def distance_to(line, points):
    """The distance from each point to a polyline."""
    start, step = line[:-1], np.diff(line, axis=0)
    offsets = points[:, None] - start
    along = np.clip((offsets * step).sum(-1) / np.maximum((step**2).sum(-1), 1e-300), 0, 1)
    return np.linalg.norm(offsets - along[..., None] * step, axis=-1).min(axis=1)
