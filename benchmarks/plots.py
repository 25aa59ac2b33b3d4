"""Plots against hand-written matplotlib, and their videos against a topic's. Name PARTS to run only those."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from pypdf import PdfReader
from timing import DUALLYFLAT, heading, measured, row, seconds
from videos import HERE, frames_in

PICTURES = HERE / "pictures"
SCRIPT = "import ours; ours.descent().figure(width='full').savefig('ours.pdf')"
VIDEOS = {
    "`three-geodesics`": ["three-geodesics"],
    "Contours and three paths": ["ours.py:descent"],
    "The same, with a sweep that moves them all": ["ours.py:descent", "--sweep=mean=1"],
    "The same, with a loss for one point at a time": [
        "ours.py:descent",
        "--sweep=mean=1",
        "--set=pointwise=true",
    ],
    "100,000 points": ["ours.py:cloud"],
}


def by_turns(runs: int, *makers: Callable[[int], float]) -> list[float]:
    """The median time of each. They take turns, so that a busy moment slows them alike."""
    return [
        median(times) for times in zip(*([make(run) for make in makers] for run in range(runs)), strict=True)
    ]


def figures(folder: Path) -> None:
    sys.path.insert(0, str(PICTURES))
    import by_hand
    import ours

    def plot(name: str, file: Path, **params: float) -> None:
        getattr(ours, name)(**params).figure(width="full").savefig(file)

    def in_process(save: Callable[..., None], name: str, key: str, file: Path, run: int) -> float:
        start = time.process_time()
        save(name, file, **{key: 2 + run / 100})  # a new picture each time, so that none is remembered
        return time.process_time() - start

    def command(*arguments: str) -> Callable[[int], float]:
        return lambda run: measured([*arguments], folder).seconds

    heading("Figures, in seconds", "Figure | Plot | By hand | Ratio | File, MB")
    for title, name, key, kind, runs in (
        ("Contours and three paths, in a running process", "descent", "mean", "pdf", 7),
        ("100,000 points as PDF, in a running process", "cloud", "sharpness", "pdf", 3),
        ("100,000 points as SVG, in a running process", "cloud", "sharpness", "svg", 1),
    ):
        files = [folder / f"{who}.{kind}" for who in ("ours", "theirs")]
        savers = zip((plot, by_hand.save), files, strict=True)
        we, they = by_turns(runs, *(partial(in_process, save, name, key, file) for save, file in savers))
        row(
            title,
            f"{we:.2f}",
            f"{they:.2f}",
            f"{we / they:.2f}",
            " / ".join(f"{file.stat().st_size / 1e6:.2f}" for file in files),
        )
        if kind == "pdf" and not PdfReader(files[0]).pages[0].extract_text():
            sys.exit("the PDF has no vector text")
    script, whole, they = by_turns(
        3,
        command(sys.executable, "-c", SCRIPT),
        command(*DUALLYFLAT, "figure", "ours.py:descent", "--width=full", "-o", "ours.pdf"),
        command(sys.executable, "by_hand.py", "descent", "theirs.pdf"),
    )
    for how, we in (("as a script", script), ("by `duallyflat figure`", whole)):
        row(f"Contours and three paths, {how}", f"{we:.2f}", f"{they:.2f}", f"{we / they:.2f}", "")


def videos(folder: Path) -> None:
    heading("Videos at 1080p30", "Video | Frames | Seconds | Frames/s | Share of the topic's rate")
    rates: list[float] = []
    for title, arguments in VIDEOS.items():
        taken = measured([*DUALLYFLAT, "video", *arguments, "--fps=30", "-o", "ours.mp4"], folder).seconds
        frames = frames_in(folder / "ours.mp4")
        rates.append(frames / taken)
        row(title, frames, f"{taken:.1f}", round(rates[-1]), f"{rates[-1] / rates[0]:.2f}")


def tables(folder: Path) -> None:
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=100_000)
    rows = rng.gamma(1.5 + 4 * np.eye(3)[labels])
    table = np.column_stack([rows / rows.sum(axis=1, keepdims=True), labels])
    np.savetxt(folder / "big.csv", table, "%.9g", ",", header="cat,dog,fox,label", comments="")
    heading("`alpha-mean`, in seconds", "Output | 100,000 rows of CSV | Two members | Ratio")
    for title, runs, command in (
        ("A figure", 3, ["figure", "alpha-mean", "--width=full", "-o", "ours.pdf"]),
        ("A video at 480p15", 1, ["video", "alpha-mean", "-q", "l", "-o", "ours.mp4"]),
    ):
        many, two = (
            seconds([*DUALLYFLAT, *command, *more], folder, runs)
            for more in (["--set=members=big.csv", "--set=by=label"], [])
        )
        row(title, f"{many:.1f}", f"{two:.1f}", f"{many / two:.2f}")


PARTS = {"figures": figures, "tables": tables, "videos": videos}

if __name__ == "__main__":
    subprocess.run([sys.executable, "-m", "compileall", "-q", HERE.parent / "duallyflat"], check=True)
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(PICTURES, scratch, dirs_exist_ok=True)
            PARTS[part](Path(scratch))
