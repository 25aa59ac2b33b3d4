"""A small network trained with dropout, and the outputs of its sub-networks at one input."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.atlases.categorical import CategoricalAtlas
from duallyflat.diagrams.components.discs import discs
from duallyflat.diagrams.components.saddles import KEEP
from duallyflat.diagrams.components.views import frame
from duallyflat.diagrams.core import readers
from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.formatting import readout, remark, written, written_point
from duallyflat.diagrams.core.marks import ABOVE, Curve, Label, Marks, Point, Polyline, Shape, xy
from duallyflat.diagrams.core.parameters import integer, number, numbers
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.topics.dropout_network.networks import SURE, InputPlane, wiring
from duallyflat.diagrams.topics.dropout_network.trainings import ROLES, trainings
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, alpha_mean
from duallyflat.geometry.curved import all_masks, mask_probabilities
from duallyflat.geometry.curved.network import MOST_HIDDEN, Network
from duallyflat.geometry.curved.training import SEEDS, STEPS, TRAININGS

_TITLES = {
    "plain": "plain training",
    "dropout": "trained with dropout",
    "fisher": "with the Fisher penalty",
    "bend": r"with the $\Vert L\Vert$ penalty",
}
_FARTHEST, _TOUR = 3, 0.4  # of the input from each axis; the radius of the circle that it goes round
_TRIANGLE = frame(CategoricalAtlas.home, np.eye(3))
# The cloud leaves no room for names beside the points, so lines lead to them from outside the triangle.
_NAMED: dict[str, tuple[str, Shape, Role, tuple[float, float]]] = {
    "scaled": ("weight-scaled", "ring", "ink", (0.2, 0.74)),
    "mean": ("geometric", "circle", "e", (0.84, 0.68)),
    "arithmetic": ("arithmetic", "square", "m", (0.12, 0.53)),
}


def _point(value: object) -> tuple[float, ...] | None:
    """Empty text leaves the choice to the topic."""
    if readers.as_given(value) is None:
        return None
    point = readers.numbers(value)
    if len(point) != 2 or np.abs(point).max() > _FARTHEST:
        raise BadInput(f"give two numbers from -{_FARTHEST} to {_FARTHEST}, such as 0.5,0")
    return point


class DropoutNetwork(Topic):
    video_title = "One network, many sub-networks"
    hidden: int = integer(8, "the number of hidden units", limits=(1, MOST_HIDDEN))
    keep: float = KEEP
    seed: int = integer(0, f"the first of {SEEDS} seeds, whose network is the one drawn", limits=(0, 10**9))
    input: Array | None = numbers(
        None,
        "x₁, x₂, the point whose outputs are drawn; by default, one where the two means differ",
        components=("x_1", "x_2"),
        read=_point,
        symbol="x",
    )
    penalty: float = number(0.01, "μ, the strength of the penalty on ‖L‖", limits=(0, 10), symbol=r"\mu")
    noise: float = number(0.6, "the scatter of the data about their three arms", limits=(0, 2))
    slow_parameters = ("keep", "penalty", "noise")  # each trains the networks again

    def setup(self) -> None:
        self._trainings = trainings(self.hidden, self.keep, self.penalty, self.noise, self.seed)
        self.experiment = self._trainings.experiment

        masks = all_masks(self.hidden)
        # They are shown one by one in this order, which ends with the whole network.
        masks = np.vstack([np.random.default_rng(0).permutation(masks[:-1]), masks[-1]])
        self.masks = masks[mask_probabilities(masks, self.keep) > 0]
        self._chances = mask_probabilities(self.masks, self.keep)

    def report(self) -> Report:
        (cloud, scaled), losses = self._outputs(0), self._trainings.finals
        return {
            "geometric_mean": (self._mean(0, 1), "the weighted geometric mean of the sub-networks' outputs"),
            "scaled_output": (scaled, "the output of the weight-scaled network"),
            "arithmetic_mean": (self._mean(0, -1), "the weighted arithmetic mean of the same outputs"),
            "test_loss_plain": (losses["plain"], "each seed's test loss after plain training"),
            "test_loss_dropout": (losses["dropout"], "the same after training with dropout"),
            "test_loss_fisher": (losses["fisher"], "the same with the Fisher penalty"),
            "test_loss_bend": (losses["bend"], "the same with the penalty on ‖L‖"),
            "input": (self._input, "x, the point whose outputs are drawn"),
            "weights": (self._weights, "the weights of the network that is drawn"),
            "masks": (self.masks, "a row for each sub-network, which says what units it keeps"),
            "outputs": (cloud, "each sub-network's output at x"),
        }

    @property
    def _weights(self) -> Array:
        return self.experiment.history("dropout")[-1, 0]

    def _outputs_at(self, points: Array) -> tuple[Array, Array]:
        """The outputs of every sub-network, (count, masks, 3), and of the weight-scaled network."""
        network = Network(points, self.hidden)
        factors = 1 + (self.masks / self.keep - 1) @ network.units
        clouds = network.distribution(factors * self._weights).swapaxes(0, 1)
        return clouds, network.distribution(self._weights)

    @cached_property
    def _doubtful(self) -> Array:
        """The 40 inputs of a grid at which the least likely class has the most probability, best first."""
        side = np.arange(-40, 41) / 20
        grid = xy(side, side[:, None]).reshape(-1, 2)
        least = Network(grid, self.hidden).distribution(self._weights).min(axis=-1)
        return grid[np.argsort(-least, kind="stable")[:40]]

    @cached_property
    def _input(self) -> Array:
        if self.input is not None:
            return self.input
        clouds, scaled = self._outputs_at(self._doubtful)
        apart = np.abs(self._chances @ clouds - scaled).sum(axis=-1)
        return self._doubtful[np.argmax(apart * np.sqrt(scaled.min(axis=-1)))]

    @cached_property
    def _plane(self) -> InputPlane:
        return InputPlane(self.experiment.points[0], self.experiment.targets[0], max(2, *abs(self._input)))

    def _input_at(self, tour: float) -> Array:
        """Once round a circle through the input, on the side where the network is in most doubt."""
        start = np.arctan2(*(self._input - self._doubtful[0])[::-1])
        angles = start + np.array([0, 2 * np.pi * (tour % 1)])
        return self._input + _TOUR * np.diff(xy(np.cos(angles), np.sin(angles)), axis=0)[0]

    @memoize
    def _outputs(self, tour: float) -> tuple[Array, Array]:
        (cloud,), (scaled,) = self._outputs_at(self._input_at(tour))
        return cloud, scaled

    def _mean(self, tour: float, alpha: ArrayLike) -> Array:
        return alpha_mean(self._outputs(tour)[0], self._chances, alpha)

    def diagram(
        self, listed: float = 1, alpha: float = 1, tour: float = 0, training: float = 1, **steps: float
    ) -> Diagram:
        """`listed` runs through the masks, and `tour` takes the input round its circle. `training` is the
        index of the training whose predictions are drawn. Each training's name is a keyword for its step."""
        reached = {name: round(steps.get(name, STEPS)) for name in TRAININGS}
        shown, count = TRAININGS[round(training)], int((len(self.masks) + 1) ** listed - 1 + 1e-9)
        panels = {
            "triangle": self._triangle(count, alpha, tour),
            "data": self._data(shown, reached[shown], tour),
            "network": self._wiring(count),
            "learning": self._trainings.learning(tuple(reached.values())),
            "losses": self._trainings.outcome,
        }
        readouts = {name: readout(self._trainings.means[name][step], 1) for name, step in reached.items()}
        readouts |= {"step": rf"\num{{{reached[shown]}}}", "count": rf"\num{{{count}}}"}
        return Diagram(panels, readouts | self._mean_readouts(alpha, tour))

    def _data(self, training: str, step: int, tour: float) -> Panel:
        here = self._input_at(tour)
        probe: Marks = {"input": Point(here, "ring"), "input.label": Label("$x$", here, size="name")}
        return self._plane.panel(_TITLES[training], self._predictions(training, step) | probe)

    @memoize
    def _marked(self, alpha: float, tour: float) -> Array:
        """The outputs that are named."""
        return np.vstack([self._outputs(tour)[1], self._mean(tour, [alpha, -1])])

    @memoize
    def _mean_readouts(self, alpha: float, tour: float) -> dict[str, str]:
        points = dict(zip(_NAMED, self._marked(alpha, tour), strict=True))
        readouts = {
            name: "(" + r",\,".join(readout(p, 1) for p in point) + ")" for name, point in points.items()
        }
        return readouts | {"alpha": readout(alpha, 1, signed=True)}

    @memoize
    def _wiring(self, count: int) -> Panel:
        return wiring(self.masks[count - 1])

    @memoize
    def _predictions(self, training: str, step: int) -> Marks:
        return self._plane.predictions(self.experiment.history(training)[step, 0], ROLES[training])

    @memoize
    def _cloud(self, count: int, tour: float) -> Marks:
        spots, chances = _TRIANGLE.at(self._outputs(tour)[0]), self._chances
        certain = min(0.13, 0.03 / np.sqrt(chances.max()))
        marks = discs("cloud", spots[:count], chances[:count], certain, 0.001, "muted")
        return marks | ({"latest": Point(spots[count - 1], "ring", "e")} if count else {})

    @memoize
    def _triangle(self, count: int, alpha: float, tour: float) -> Panel:
        path = Curve(lambda a: _TRIANGLE.at(self._mean(tour, a)), np.linspace(-1, alpha, 5))
        spots = _TRIANGLE.at(self._marked(alpha, tour))
        marks = self._cloud(count, tour) | {"path": path}
        for (name, (text, shape, role, outside)), spot in zip(_NAMED.items(), spots, strict=True):
            marks[name] = Point(spot, shape, role)
            marks[f"{name}.label"] = Label(text, outside, role, ABOVE, "tick")
            marks[f"{name}.label.line"] = Polyline([outside, spot], role=role, weight="hair")
        title = f"{len(self.masks)} sub-networks at $x$" if self.keep < 1 else "the network at $x$"
        return replace(_TRIANGLE.panel(marks), title=title)

    def figure(self) -> Diagram:
        panels = {
            "data": self._data("dropout", STEPS, 0),
            "triangle": self._triangle(len(self.masks), 1, 0),
            "losses": self._trainings.outcome,
        }
        footer = [
            rf"$x = {written_point(self._input)},\ \rho = {written(self.keep)}$",
            *(rf"{text} $\val{{{name}}}$" for name, (text, *_) in _NAMED.items()),
        ]
        diagram = Diagram(panels, self._mean_readouts(1, 0))
        return diagram.for_print("triangle", "data", "losses", without=["latest"], footer=footer)

    def caption(self) -> str:
        units = "one hidden unit" if self.hidden == 1 else f"{self.hidden} hidden units"
        each = "it" if self.hidden == 1 else "each"
        triangle = (
            "In the triangle, a disc is one sub-network's output at the input $x$, with an area in "
            r"proportion to its mask's probability. Their weighted $\alpha$-mean runs from "
            "arithmetic (square) to geometric (dot), where it meets the weight-scaled network (ring)."
            if self.keep < 1
            else r"With $\rho = 1$ nothing is dropped, so in the triangle the network's output at the input "
            "$x$ is also the arithmetic mean (square), the geometric mean (dot) and the weight-scaled "
            "output (ring)."
        )
        return (
            f"A network with {units} is trained with dropout, which keeps {each} with "
            rf"probability $\rho$. {triangle} "
            "The second panel shows the training points, the borders between classes, and a tint where "
            f"no class has probability ${SURE}$. The last shows the test loss after {STEPS} steps of plain "
            "training, dropout, the Fisher penalty and a penalty on the second fundamental form $L$: "
            "a dot for each seed, and a bar for the mean."
        ) + remark((self.penalty == 0, "Here the penalty on $L$ has strength 0."))
