"""A lecturer's own scenes against `manim render`: cold, and again after an edit to one animation.

Name some of the SCENES to run only those.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from timing import DUALLYFLAT, MANIM, compile_package, heading, measured, row
from videos import HERE, psnr, sizes

# The file, and an edit to an animation near the middle. The last two were written after the tuning.
SCENES = {
    "Likelihood": ("formulas", "m.Create(box))", "m.Create(box), run_time=1.5)"),
    "Overfitting": ("words", "m.Indicate(causes[2])", "m.Indicate(causes[1])"),
    "Convolution": ("picture", "m.FadeIn(edges)", "m.FadeIn(edges, shift=m.RIGHT)"),
    "Pan": ("panning", "m.Indicate(shapes[2])", "m.Wiggle(shapes[2])"),
    "Tails": ("updaters", "(0.55), run_time=2.5", "(0.55), run_time=2"),
    "Descent": ("space", "m.Create(path), run_time=3", "m.Create(path), run_time=2.5"),
    "Layers": ("network", "m.Indicate(layers[-1][1])", "m.Flash(layers[-1][1])"),
    "Eigenvectors": ("matrices", "m.Circumscribe(value)", "m.Indicate(value)"),
}
COLUMNS = "Scene | Cold | Ratio | After an edit | Ratio | Memory, MB | File, MB | PSNR, dB"


def compare(folder: Path, name: str) -> tuple[float, float]:
    file, old, new = SCENES[name]
    talk = Path(shutil.copy(HERE / f"scenes/{file}.py", folder / "talk.py"))
    ours = [*DUALLYFLAT, "video", f"talk.py:{name}", "-o", "ours.mp4"]
    stock = [*MANIM, "-qh", "talk.py", name]
    cold = measured(ours, folder, folder / "cache"), measured(stock, folder)
    assert talk.read_text().count(old) == 1
    talk.write_text(talk.read_text().replace(old, new))
    warm = measured(ours, folder, folder / "cache"), measured(stock, folder)
    cells = []
    for mine, theirs in (cold, warm):
        cells += [f"{mine.seconds:.1f} / {theirs.seconds:.1f} s", f"{theirs.seconds / mine.seconds:.1f}"]
    memory = " / ".join(f"{run.megabytes:.0f}" for run in cold)
    row(name, *cells, memory, sizes(folder, name), psnr(folder, name, "h"))
    return cold[1].seconds / cold[0].seconds, warm[1].seconds / warm[0].seconds


if __name__ == "__main__":
    compile_package()
    heading("Plain Manim scenes at -q h", COLUMNS)
    ratios = []
    for name in sys.argv[1:] or SCENES:
        with tempfile.TemporaryDirectory() as scratch:
            ratios.append(compare(Path(scratch), name))
    cold, warm = map(geometric_mean, zip(*ratios, strict=True))
    print(f"\nGeometric means: {cold:.2f} cold, and {warm:.2f} after an edit")
