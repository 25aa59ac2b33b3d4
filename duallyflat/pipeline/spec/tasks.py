"""What the runner and its workers say to each other."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from duallyflat.pipeline.spec.outputs import Output

# A worker's other lines are numbers: the fraction of the output that it has just rendered.
DIVISIBLE, DONE, OUTDATED = "divisible", "done", "outdated"

Tell = Callable[[float | str], None]  # sends such a line to the runner


class Task(NamedTuple):
    """One process's share in an output. All shares have the same `scratch`, and `claim` the work in it."""

    output: Output
    scratch: Path
    share: int
    started: float  # the time when the build began
    force: bool  # whether what was cached before then is to be made again

    @property
    def file(self) -> Path:
        return self.scratch / f"output.{self.output.format}"

    @property
    def report(self) -> Path:
        """Where the worker leaves the task's dependencies, or its error."""
        return self.scratch / f"report-{self.share}"

    @property
    def reels(self) -> Path:
        """The folder, if there is one, where the first share leaves frames for the others to paint."""
        return self.scratch / "reels"

    @property
    def failure(self) -> Path:
        """A file that is there once a share has failed, so that no other waits for it."""
        return self.scratch / "failure"

    def claim(self, work: str) -> bool:
        """True for just one of the shares."""
        try:
            (self.scratch / f"claim-{work}").mkdir()
        except FileExistsError:
            return False
        return True
