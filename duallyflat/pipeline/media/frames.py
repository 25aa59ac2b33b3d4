"""Gives the frames that Cairo paints the size and the alpha of a movie."""

import numpy as np
from PIL import Image

from duallyflat.pipeline.media.tiles import Pixels
from duallyflat.pipeline.spec.video_options import Size, fitted


def with_margins(pixels: Pixels, size: Size, colour: Pixels) -> Pixels:
    """Centres the frame in that size, on that colour. A frame of the right size is not copied."""
    own = pixels.shape[1], pixels.shape[0]
    if own == size:
        return pixels
    width, height = fitted(own, size)
    if max(abs(width - own[0]), abs(height - own[1])) > 2 or own[0] > size[0] or own[1] > size[1]:
        # The scene's camera has a size of its own.
        pixels = np.asarray(Image.fromarray(pixels).resize((width, height), Image.Resampling.LANCZOS))
    page = np.full(size[::-1], np.frombuffer(colour.tobytes(), np.uint32)[0])[..., None].view(np.uint8)
    top, left = ((page.shape[axis] - pixels.shape[axis]) // 2 for axis in (0, 1))
    page[top:, left:][: pixels.shape[0], : pixels.shape[1]] = pixels
    return page


def with_straight_alpha(pixels: Pixels) -> Pixels:
    """Cairo multiplies colours by their alpha, and video formats do not."""
    partly = np.nonzero((pixels[..., 3] > 0) & (pixels[..., 3] < 255))
    values = pixels[partly].astype(np.uint32)
    values[:, :3] = np.minimum((255 * values[:, :3] + values[:, 3:] // 2) // values[:, 3:], 255)
    pixels = pixels.copy()
    pixels[partly] = values
    return pixels
