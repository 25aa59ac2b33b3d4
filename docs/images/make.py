"""Makes the README's pictures, with few colours so that they stay small."""

from pathlib import Path

from PIL import Image

from duallyflat.render import main

FRAME = ["--size", "800x450"]
PICTURES = {
    "chart-bending": ["video", "chart-bending", "--still", "4", *FRAME],
    "pythagoras": ["video", "pythagoras", "--still", "5", *FRAME],
    "three-geodesics": ["figure", "three-geodesics", "--width", "full"],
}

for name, command in PICTURES.items():
    path = Path(__file__).with_name(f"{name}.png")
    main([*command, "-o", str(path)], standalone_mode=False)
    Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(path, optimize=True)
