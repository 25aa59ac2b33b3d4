"""Reports on standard error: plain lines, and on a terminal bars below them."""

import sys
from contextlib import AbstractContextManager, nullcontext


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)  # while bars are shown, Rich prints this above them


class Progress:
    """A bar for each file that is being made, and one for the whole."""

    def __init__(self) -> None:
        from rich import console, progress

        name = progress.TextColumn("{task.description}", markup=False)
        columns = (name, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn())
        terminal = console.Console(stderr=True, soft_wrap=True)
        self._bars = progress.Progress(*columns, console=terminal, transient=True)
        self._whole = self._bars.add_task("all files", visible=False)
        self._files = 0
        self._tasks: dict[str, progress.TaskID] = {}

    def shown(self) -> AbstractContextManager[object]:
        return self._bars if sys.stderr.isatty() else nullcontext()

    def expect(self, files: int) -> None:
        self._files += files
        self._bars.update(self._whole, total=self._files, visible=self._files > 1)

    def advance(self, name: str, fraction: float) -> None:
        """A further fraction of one file's work is done."""
        if name not in self._tasks:
            self._tasks[name] = self._bars.add_task(name, total=1)
        self._bars.advance(self._tasks[name], fraction)

    def finish(self, name: str) -> None:
        self._bars.advance(self._whole)
        if name in self._tasks:
            self._bars.remove_task(self._tasks.pop(name))
