"""The test losses of four ways to train the network: as they learn, and at the end."""

from functools import cached_property

import numpy as np

from duallyflat.diagrams.core.diagram import Axis, Panel
from duallyflat.diagrams.core.marks import RIGHT, Label, Marks, Point, Polyline, Region, xy
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import memoize
from duallyflat.geometry import Array
from duallyflat.geometry.curved.training import SEEDS, STEPS, TRAININGS, Experiment

ROLES: dict[str, Role] = {"plain": "m", "dropout": "e", "fisher": "fisher", "bend": "gap"}
NAMES = {"plain": "plain", "dropout": "dropout", "fisher": "Fisher", "bend": r"$\Vert L\Vert$"}
_LOSS = r"\mathrm{test\ loss}"
_STEPS = Axis((0, 1.42 * STEPS), r"\mathrm{step}", tuple((at, f"${at}$") for at in (0, STEPS // 2, STEPS)))


class Trainings:
    def __init__(self, hidden: int, keep: float, penalty: float, noise: float, seed: int) -> None:
        self.experiment = Experiment(hidden, keep, penalty, noise, seed)

    @cached_property
    def finals(self) -> dict[str, Array]:
        """Each training's final test loss, for each seed."""
        return {name: self.experiment.test_loss(self.experiment.history(name)[-1]) for name in TRAININGS}

    @cached_property
    def means(self) -> dict[str, Array]:
        """Each training's test loss at each step, averaged over the seeds."""
        loss, history = self.experiment.test_loss, self.experiment.history
        return {name: np.array([loss(w).mean() for w in history(name)]) for name in TRAININGS}

    @memoize
    def learning(self, reached: tuple[int, ...]) -> Panel:
        """Each training up to the step that it has reached."""
        marks: Marks = {}
        for name, step in zip(TRAININGS, reached, strict=True):
            marks |= self._curve(name, step)
        y = Axis((0, 1.15 * float(np.max(list(self.means.values())))), _LOSS)
        return Panel(f"the mean over {SEEDS} seeds", _STEPS, y, marks)

    @memoize
    def _curve(self, name: str, step: int) -> Marks:
        points, role = xy(np.arange(STEPS + 1), self.means[name]), ROLES[name]
        return {
            name: Polyline(points[: max(step + 1, 2)], role=role),
            f"{name}.now": Point(points[step], role=role),
            f"{name}.label": Label(NAMES[name], points[-1], role, RIGHT),
        }

    @cached_property
    def outcome(self) -> Panel:
        """A row for each training: a bar as long as the mean, and a dot for each seed."""
        marks: Marks = {}
        for row, (name, losses) in enumerate(self.finals.items()):
            bar = xy(losses.mean() * np.array([0, 1, 1, 0]), 0.3 * np.array([1, 1, -1, -1]) - row)
            dots = xy(losses, np.linspace(0.16, -0.16, SEEDS) - row)
            marks[f"seeds.{name}.mean"] = Region(Polyline(bar, role=ROLES[name], weight="thin"))
            marks[f"seeds.{name}"] = Point(dots, role=ROLES[name], small=True)
        x = Axis((0, 1.08 * max(map(max, self.finals.values()))), _LOSS)
        rows = tuple((-row, NAMES[name]) for row, name in enumerate(TRAININGS))
        y = Axis((0.4 - len(rows), 0.6), ticks=rows)
        return Panel(f"{SEEDS} seeds and their mean", x, y, marks, aspect=1)


trainings = memoize(Trainings)  # shared by topics that differ only in their input
