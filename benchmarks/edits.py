"""How long people wait after an edit, and for the gallery. Name some of the PARTS to run only those."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import av
from timing import DUALLYFLAT, compile_package, heading, measured, row, seconds

from duallyflat.diagrams.core.catalog import HEADLINES, entries

PLOT = """\
from duallyflat import Plot

def picture():
    plot = Plot("gaussian", charts=["ordinary", "natural"])
    p, q = (-1, 0.6), (SIZE, 1.5)
    plot.point(p, label="$P$")
    plot.point(q, label="$Q$")
    plot.geodesic(p, q, "e")
    plot.geodesic(p, q, "m")
    return plot
"""
AXES = """\
import matplotlib.pyplot as plt
import numpy as np

def picture():
    figure, axes = plt.subplots()
    x = np.linspace(0, 3, 200)
    axes.plot(x, np.exp(-SIZE * x), label=r"$e^{-\\lambda x}$")
    axes.set(xlabel="$x$", ylabel="loss")
    axes.legend()
    return figure
"""
SCENE = """\
from manim import *

class Picture(Scene):
    def construct(self):
        self.play(Write(Text("A circle").to_edge(UP)))
        self.next_section()
        self.play(Create(Circle(SIZE)), run_time=2)
        self.wait()
"""
# The asset and its code. SIZE is the number that each save changes.
WATCHED = {
    "A topic's figure": ('topic = "tangent-gap", params.probe = SIZE', ""),
    "A Plot's figure": ('topic = "own.py:picture"', PLOT),
    "A matplotlib figure": ('figure = "own.py:picture"', AXES),
    "A topic's beat": ('topic = "tangent-gap", params.probe = SIZE, formats = "mp4", beats = 2', ""),
    "A Plot's beat": ('topic = "own.py:picture", formats = "mp4", beats = 2', PLOT),
    "A scene's beat": ('scene = "own.py:Picture", beats = 2', SCENE),
}
SLIDES = """\
# Divergences

- A divergence need not be symmetric.
- It is zero only where $p = q$.

::: notes
{notes}
:::
"""
# The second is longer, so that its beat is paced again.
SENTENCES = (
    "Follow the tangent as the point moves, and watch how the gap above it grows and then shrinks again.",
    "Follow the tangent closely as the point moves along the curve, and watch how the gap above it first"
    " grows and then shrinks again.",
)


@contextmanager
def running(folder: Path, *arguments: str) -> Iterator[subprocess.Popen[str]]:
    """A build with an empty cache, which is stopped when the block ends."""
    environment = os.environ | {"DUALLYFLAT_CACHE": tempfile.mkdtemp(dir=folder)}
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*DUALLYFLAT, "build", *arguments], cwd=folder, env=environment, **pipes) as build:
        try:
            yield build
        finally:
            build.terminate()
            build.communicate()


def until(build: subprocess.Popen[str], words: str) -> None:
    if not any(line.startswith(words) for line in build.stderr):
        sys.exit(f"the build ended before it said {words!r}")


def watch(folder: Path) -> None:
    heading("From a save to the new file, at -q l", "Edit | Cold build | Under `--watch` | Ratio")
    for title, (asset, code) in WATCHED.items():

        def save(size: float, asset: str = asset, code: str = code) -> None:
            (folder / "own.py").write_text(code.replace("SIZE", str(size)))
            (folder / "duallyflat.toml").write_text(f"assets.a = {{ {asset} }}".replace("SIZE", str(size)))

        save(2)
        cold, waits = seconds([*DUALLYFLAT, "build", "-q", "l", "--force"], folder, runs=2), []
        with running(folder, "-q", "l", "--watch") as build:
            for size in (2.1, 2.2, 2.3):
                until(build, "watching")
                time.sleep(1.3)  # a person takes longer than this over an edit
                start = time.perf_counter()
                save(size)
                until(build, "built")
                waits.append(time.perf_counter() - start)
        row(title, f"{cold:.2f} s", f"{median(waits):.2f} s", f"{median(waits) / cold:.2f}")


def lecture(folder: Path, counts: tuple[int, ...] = (3, 20)) -> None:
    heading(
        "A narrated lecture in four formats at -q l, after one changed sentence",
        "Chapters | Minutes | Cold | In the script | In a slide's notes | Memory, MB",
    )
    for count in counts:
        chapters = ["opening.md", *[*dict.fromkeys([*HEADLINES, *entries()])][:count]]
        (folder / "duallyflat.toml").write_text(
            f'[lectures.week]\nchapters = {chapters}\nformats = ["mp4", "html", "pptx", "pdf"]\n'
            'voice = "en_US-ljspeech-medium"\nscript = "words.toml"'
        )
        runs = []
        for speech, notes in ((0, 0), (1, 0), (1, 1)):
            (folder / "words.toml").write_text(f'[tangent-gap.3]\nspeech = "{SENTENCES[speech]}"')
            (folder / "opening.md").write_text(SLIDES.format(notes=f"First of all: {SENTENCES[notes]}"))
            command = [*DUALLYFLAT, "build", "-q", "l", "-o", f"out{count}"]
            runs.append(measured(command, folder, folder / f"cache{count}"))
        with av.open(str(folder / f"out{count}/week.mp4")) as movie:
            minutes = movie.duration / av.time_base / 60
        cold, *edits = runs
        shares = (f"{run.seconds:.1f} s, {run.seconds / cold.seconds:.0%}" for run in edits)
        row(count, f"{minutes:.0f}", f"{cold.seconds:.0f} s", *shares, round(cold.megabytes))


def demo(folder: Path) -> None:
    heading("The gallery of `make demo`, from an empty cache", "On the page | After | Share of a minute")
    page, start = folder / "assets/index.html", time.perf_counter()
    goals: dict[str, Callable[[str], bool]] = {
        "Every topic's title": lambda text: True,
        "Every figure": lambda text: text.count('class="figure"') == len(entries()),
        "Their PDF, SVG and PNG files": lambda text: not re.search(r"Still to come: .*\.(pdf|svg|png)", text),
        "The five headline videos": lambda text: all(f'src="{name}.mp4"' in text for name in HEADLINES),
    }
    with running(folder, "--quality", "m") as build:
        for title, is_met in goals.items():
            while not (page.exists() and is_met(page.read_text("utf-8"))):
                if build.poll() is not None:
                    sys.exit(f"the build ended too soon:\n{build.stderr.read()}")
                time.sleep(0.5)
            taken = time.perf_counter() - start
            row(title, f"{taken:.0f} s", f"{taken / 60:.2f}")


PARTS = {"watch": watch, "lecture": lecture, "demo": demo}

if __name__ == "__main__":
    compile_package()
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
