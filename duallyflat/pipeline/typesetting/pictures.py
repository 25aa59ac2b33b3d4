"""Puts an image where Typst can read it, and finds the backing that a transparent one needs."""

import io
import warnings
from pathlib import Path

from PIL import ExifTags, Image, ImageColor

from duallyflat.diagrams.core.themes import THEMES, theme_on
from duallyflat.errors import BadInput
from duallyflat.pipeline.typesetting.code import Code, call
from duallyflat.pipeline.typesetting.typesetter import Typesetter

_VECTOR, _RASTER = (
    (".svg", ".pdf"),
    {"PNG": ".png", "JPEG": ".jpg", "MPO": ".jpg", "GIF": ".gif", "WEBP": ".webp"},
)
_LOST = 0.15  # how much of a picture's ink may be too like the background to see


def placed(file: Path, typesetter: Typesetter) -> str:
    """The name of a copy. Its extension follows its content, which a user's may not."""
    suffix = file.suffix.lower() if file.suffix.lower() in _VECTOR else _raster_suffix(file)
    return typesetter.stored(file.read_bytes(), suffix)


def is_portable(file: Path) -> bool:
    """Whether every program shows it as we do. Some do not turn a photograph upright."""
    if file.suffix not in (".png", ".jpg"):
        return False
    with Image.open(file) as image:
        return image.mode != "CMYK" and image.getexif().get(ExifTags.Base.Orientation, 1) == 1


def bled(png: bytes, ink: str) -> bytes:
    """With the ink's colour in its clear pixels, which some programs mix into thin strokes as they scale."""
    import numpy as np

    pixels = np.array(Image.open(io.BytesIO(png)).convert("RGBA"))
    np.copyto(pixels[..., :3], np.array(ImageColor.getrgb(ink), np.uint8), where=pixels[..., 3:] == 0)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue()


def backing(name: str, typesetter: Typesetter) -> str | None:
    """The other theme's background, if the picture was drawn for that."""
    import numpy as np  # which text alone has no need of

    image = call("image", name, width=Code("100%"), height=Code("100%"), fit="stretch")
    page = f"#page(width: 400pt, height: 400pt, margin: 0pt, fill: none, {image})"
    pixels = np.asarray(Image.open(io.BytesIO(typesetter.pngs(page, 72)[0])).convert("RGBA")) / 255
    alpha, colour = pixels[..., 3], np.array(ImageColor.getrgb(typesetter.colours["background"])) / 255
    is_lost = np.abs(pixels[..., :3] - colour).max(axis=-1) < 0.25
    if alpha[2:-2, 2:-2].mean() > 0.95 or (alpha * is_lost).sum() <= _LOST * alpha.sum():
        return None
    return THEMES["light" if theme_on([*colour]) == "dark" else "dark"]["background"]


def _raster_suffix(file: Path) -> str:
    try:
        with (
            warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
            Image.open(file) as image,
        ):
            return _RASTER[image.format or ""]
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise BadInput(f"it is past the limit of {Image.MAX_IMAGE_PIXELS:,} pixels") from None
    except (OSError, KeyError):
        raise BadInput("it is not a PNG, JPEG, GIF or WebP image, or is damaged") from None
