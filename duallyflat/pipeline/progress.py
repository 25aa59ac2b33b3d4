"""Reports on standard error: bars on a terminal, and one plain line for each file in a log."""

import sys
from pathlib import Path
from typing import Self

import click


class Progress:
    """Plain lines."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def start(self, target: Path, weight: float) -> None:
        pass

    def advance(self, target: Path, weight: float, *, finished: bool, error: BaseException | None) -> None:
        if error is not None:
            self.say(f"failed {target}: {error or type(error).__name__}")
        elif finished:
            self.say(f"wrote {target}")

    def say(self, line: str) -> None:
        click.echo(line, err=True)


class Bars(Progress):
    """The same lines, above a bar for each unfinished file."""

    def __init__(self) -> None:
        from rich import console, progress

        name = progress.TextColumn("{task.description}", markup=False)
        columns = (name, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn())
        self._bars = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
        self._tasks: dict[Path, progress.TaskID] = {}

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bars.stop()

    def start(self, target: Path, weight: float) -> None:
        self._tasks[target] = self._bars.add_task(target.name, total=weight)

    def advance(self, target: Path, weight: float, *, finished: bool, error: BaseException | None) -> None:
        self._bars.update(self._tasks[target], advance=weight, visible=not finished and error is None)
        super().advance(target, weight, finished=finished, error=error)

    def say(self, line: str) -> None:
        self._bars.console.print(line, markup=False, highlight=False, emoji=False, soft_wrap=True)


def for_stderr() -> Progress:
    return Bars() if sys.stderr.isatty() else Progress()
