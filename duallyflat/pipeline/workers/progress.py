"""Reports on standard error: bars on a terminal, and plain lines in a log."""

import sys
from typing import Self

import click


class Progress:
    """Plain lines."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def expect(self, files: int) -> None:
        pass

    def advance(self, name: str, fraction: float) -> None:
        """A further fraction of one file's work is done."""

    def finish(self, name: str) -> None:
        pass

    def say(self, line: str) -> None:
        click.echo(line, err=True)


class ProgressBars(Progress):
    """The same lines, above a bar for each file that is being made and one for the whole."""

    def __init__(self) -> None:
        from rich import console, progress

        name = progress.TextColumn("{task.description}", markup=False)
        columns = (name, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn())
        self._bars = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
        self._whole = self._bars.add_task("all files", visible=False)
        self._files = 0
        self._tasks: dict[str, progress.TaskID] = {}

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bars.stop()

    def expect(self, files: int) -> None:
        self._files += files
        self._bars.update(self._whole, total=self._files, visible=self._files > 1)

    def advance(self, name: str, fraction: float) -> None:
        if name not in self._tasks:
            self._tasks[name] = self._bars.add_task(name, total=1)
        self._bars.advance(self._tasks[name], fraction)

    def finish(self, name: str) -> None:
        self._bars.advance(self._whole)
        if name in self._tasks:
            self._bars.remove_task(self._tasks.pop(name))

    def say(self, line: str) -> None:
        self._bars.console.print(line, markup=False, highlight=False, emoji=False, soft_wrap=True)


def for_stderr() -> Progress:
    return ProgressBars() if sys.stderr.isatty() else Progress()
