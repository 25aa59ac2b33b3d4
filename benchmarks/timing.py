"""Whole-process times of commands, and Markdown tables of them."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

DUALLYFLAT = [str(Path(sys.executable).with_name("duallyflat"))]
MANIM = [str(Path(sys.executable).with_name("manim")), "render", "--silent"]


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak memory of all its processes together, with shared pages counted once


def measured(command: list[str], folder: Path, cache: Path | None = None) -> Run:
    """With no `cache`, it starts with an empty one."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as log:
        environment = os.environ | {"DUALLYFLAT_CACHE": str(cache or empty)}
        sizes, ended = [0.0], threading.Event()

        def watch() -> None:
            while not ended.wait(0.5):
                with suppress(psutil.Error):
                    family = psutil.Process().children(recursive=True)
                    sizes.append(
                        sum(getattr(use := each.memory_full_info(), "pss", use.uss) for each in family)
                    )

        threading.Thread(target=watch, daemon=True).start()
        start = time.perf_counter()
        status = subprocess.call(command, cwd=folder, env=environment, stdout=log, stderr=log)
        taken = time.perf_counter() - start
        ended.set()
        if status:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()[-2000:]}")
    return Run(taken, max(sizes) / 1e6)


def seconds(command: list[str], folder: Path, runs: int = 1) -> float:
    """The least of some runs."""
    return min(measured(command, folder).seconds for _ in range(runs))


def compile_package() -> None:
    """As an install does, so that no run pays for it."""
    subprocess.run(
        [sys.executable, "-m", "compileall", "-q", Path(__file__).parents[1] / "duallyflat"], check=True
    )


def heading(title: str, columns: str) -> None:
    print(f"\n{title}\n\n| {columns} |\n|{'---|' * (columns.count('|') + 1)}", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
