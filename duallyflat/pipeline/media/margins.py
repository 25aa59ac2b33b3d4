"""Fits a scene's frames into a picture of another shape."""

import numpy as np
from PIL import Image

from duallyflat.pipeline.media.tiles import Pixels
from duallyflat.pipeline.spec.video_options import Size, fitted


def with_margins(pixels: Pixels, size: Size, colour: Pixels) -> Pixels:
    """The pixels themselves, if they have that size."""
    own = pixels.shape[1], pixels.shape[0]
    if own == size:
        return pixels
    width, height = fitted(own, size)
    if max(abs(width - own[0]), abs(height - own[1])) > 2 or own[0] > size[0] or own[1] > size[1]:
        # A camera with a size of its own.
        pixels = np.asarray(Image.fromarray(pixels).resize((width, height), Image.Resampling.LANCZOS))
    page = np.full(size[::-1], np.frombuffer(colour.tobytes(), np.uint32)[0])[..., None].view(np.uint8)
    top, left = ((page.shape[axis] - pixels.shape[axis]) // 2 for axis in (0, 1))
    page[top:, left:][: pixels.shape[0], : pixels.shape[1]] = pixels
    return page
