"""Whole-process times of commands."""

import subprocess
import sys
import time
from pathlib import Path

DUALLYFLAT = [str(Path(sys.executable).with_name("duallyflat"))]
MANIM = [str(Path(sys.executable).with_name("manim")), "render", "--silent"]


def seconds(command: list[str], folder: Path, runs: int = 1) -> float:
    """The least of some runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)
