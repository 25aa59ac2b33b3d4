"""What the runner and its workers say to each other."""

from pathlib import Path
from typing import NamedTuple

from duallyflat.pipeline.outputs import Output

DONE = "done"  # a worker's other lines are numbers: shares of the output that it has rendered


class Task(NamedTuple):
    """One of the `shares` of an output. Once all are done, the share after the last joins them."""

    output: Output
    scratch: Path
    share: int
    shares: int

    @property
    def file(self) -> Path:
        return self.scratch / f"output.{self.output.format}"

    @property
    def report(self) -> Path:
        """Where the worker leaves what the task used, or its error."""
        return self.scratch / f"report-{self.share}"


class Failure(Exception):
    """An output could not be made, for a reason that is not in its settings."""
