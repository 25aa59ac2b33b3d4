"""Each topic at 1080p60, against `manim render` of the same scene class with its defaults."""

import sys
import tempfile
from pathlib import Path

from timing import DUALLYFLAT, MANIM, seconds

from duallyflat.diagrams.catalog import entries


def main() -> None:
    for name, entry in entries().items():
        if name not in (sys.argv[1:] or entries()):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            scene = f"from duallyflat import scenes\nclass Stock(scenes.{entry.class_name}): ..."
            (folder / "stock.py").write_text(scene)
            ours = seconds([*DUALLYFLAT, "video", name], folder)
            stock = seconds([*MANIM, "stock.py", "Stock"], folder)
            size = (folder / f"{name}.mp4").stat().st_size / 1e6
            print(
                f"{name}: {ours:.1f} s, {size:.1f} MB; manim render {stock:.1f} s; {stock / ours:.1f}x",
                flush=True,
            )


if __name__ == "__main__":
    main()
