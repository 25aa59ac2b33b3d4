"""Whole-process times of commands."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

DUALLYFLAT = [str(Path(sys.executable).with_name("duallyflat"))]
MANIM = [str(Path(sys.executable).with_name("manim")), "render", "--silent"]


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak memory of its largest process


def measured(command: list[str], folder: Path, cache: Path | None = None) -> Run:
    """With no `cache`, it starts with an empty one."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as log:
        environment = os.environ | {"DUALLYFLAT_CACHE": str(cache or empty)}
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        taken = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()[-2000:]}")
    return Run(taken, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def seconds(command: list[str], folder: Path, runs: int = 1) -> float:
    """The least of some runs."""
    return min(measured(command, folder).seconds for _ in range(runs))
