"""Distributions on three outcomes: logits, centred logits, the probability triangle and square roots."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from duallyflat.diagrams.atlases.atlas import SPREAD, Atlas, Lattice, levels
from duallyflat.diagrams.components.portraits import Bars, Portrait
from duallyflat.diagrams.components.views import WHOLE_ASPECT, ChartDisplay
from duallyflat.diagrams.core.diagram import Interval, framing
from duallyflat.diagrams.core.formatting import round_step
from duallyflat.diagrams.core.marks import ABOVE, BELOW, RIGHT, Curve, Forbidden, Label, Marks, Polyline, xy
from duallyflat.diagrams.core.markup import as_mathematics
from duallyflat.errors import BadInput
from duallyflat.geometry import Array, Categorical
from duallyflat.geometry.numerics.arrays import apply, prepend

_FAMILY = Categorical(3)
TRIANGLE_CORNERS = _FAMILY.charts["triangle"](np.eye(3))
_RAREST = 1e-100
_WITH_NAMES = (-0.15, 1.15), (-0.14, 1.3 / WHOLE_ASPECT - 0.14)  # limits with room above and below
_NEAR_EDGE = 0.015  # with a rarer outcome, marks that fit about a point are too small for the whole triangle


def _triangle(x: Interval, y: Interval) -> Marks:
    return {
        "edge": Polyline(TRIANGLE_CORNERS[[0, 2, 1, 0]], role="muted", weight="thin"),
        "apex": Label("$p_2 = 1$", TRIANGLE_CORNERS[2], "muted", RIGHT, "tick"),
    }


def _named_triangle(names: tuple[str, ...], x: Interval, y: Interval) -> Marks:
    """A long name slides along the base, to stay in the panel."""
    inward = np.linspace(0, 0.25, 11)
    return {
        "edge": _triangle(x, y)["edge"],
        "left": Label(names[0], xy(inward, 0), "muted", BELOW, "tick"),
        "right": Label(names[1], xy(1 - inward, 0), "muted", BELOW, "tick"),
        "apex": Label(names[2], TRIANGLE_CORNERS[2], "muted", ABOVE, "tick"),
    }


def _quarter_disc(x: Interval, y: Interval) -> Marks:
    def outline(t: Array) -> Array:
        """Out along one radius for t below 0, round the arc, and back along the other above 1."""
        angle = np.clip(t, 0, 1) * np.pi / 2
        return 2 * np.minimum(1, 1.5 - abs(t - 0.5))[:, None] * xy(np.cos(angle), np.sin(angle))

    return {
        "edge": Forbidden(Curve(outline, np.concatenate([[-1], np.linspace(0, 1, 9), [2]])), "impossible")
    }


def _inside_simplex(x: Interval, y: Interval) -> Marks:
    # Cut down to the view's size, or a close-up of a corner would lose the edges to rounding.
    right, top = min(1, framing(x, margin=1)[1]), min(1, framing(y, margin=1)[1])
    outline = [(0, 0), (right, 0), (right, min(top, 1 - right)), (min(right, 1 - top), top), (0, top), (0, 0)]
    return {"edge": Forbidden(Polyline(outline), "impossible")}


class CategoricalAtlas(Atlas):
    key = "categorical"
    family = _FAMILY
    noun = "a three-sided die"
    definition = r"$p_0 + p_1 + p_2 = 1$"
    coordinates = ("p_0", "p_1", "p_2")
    outcomes: tuple[str, ...] = coordinates  # what bars and a close-up's axes are called
    total = 1
    home_names = ("triangle", "probabilities")
    typical = {"point": (0.7, 0.2, 0.1), "p": (0.7, 0.2, 0.1), "q": (0.1, 0.3, 0.6)}

    natural = ChartDisplay(
        "natural",
        family.charts["natural"],
        r"\e{logits $\theta$}",
        (r"\theta_1", r"\theta_2"),
        r"\e{\theta} = (\log(p_1/p_0),\ \log(p_2/p_0))",
        axis_formulas=(r"\log(p_1/p_0)", r"\log(p_2/p_0)"),
    )
    centred = ChartDisplay(
        "centred",
        family.charts["centred"],
        "centred logits",
        (r"(\bar z_1 - \bar z_0)/\sqrt{2}", r"\bar z_2\sqrt{3/2}"),
        r"\bar z_i = \log p_i - \frac{1}{3}\,(\log p_0 + \log p_1 + \log p_2)",
        isotropy=1,
    )
    home = expectation = ChartDisplay(
        "expectation",
        family.charts["triangle"],
        r"\m{probabilities $\eta$}",
        None,
        r"\m{\eta} = (p_1,\ p_2)",
        _triangle,
        base_ticks=((0, "$p_0 = 1$"), (1, "$p_1 = 1$")),
        whole=((-0.04, 1.04), (0, 1.08 / WHOLE_ASPECT)),
        isotropy=1,
        outline=TRIANGLE_CORNERS,
    )
    roots = ChartDisplay(
        "roots",
        family.charts["roots"],
        "square roots",
        (r"2\sqrt{p_1}", r"2\sqrt{p_2}"),
        r"(2\sqrt{p_1},\ 2\sqrt{p_2})",
        _quarter_disc,
        whole=((-0.1, 2.2 * WHOLE_ASPECT - 0.1), (-0.1, 2.1)),
        isotropy=1,
    )
    displays = (natural, centred, expectation, roots)
    line_element = r"\mathit{d}p_0^2/p_0 + \mathit{d}p_1^2/p_1 + \mathit{d}p_2^2/p_2"

    def checked(self, point: Array) -> Array:
        if point.min() < _RAREST:
            raise BadInput(f"a probability of {point.min():g} is too small to draw; the limit is {_RAREST:g}")
        return point

    def closer(self, display: ChartDisplay, points: Array) -> ChartDisplay:
        if display is not self.home or np.ptp(display.at(points).reshape(-1, 2), axis=0).max() > 0.15:
            return display
        # The two rarer outcomes, which keep their precision when the third is almost certain.
        likeliest = int(points.reshape(-1, 3).mean(axis=0).argmax())
        first, second = (likeliest + 1) % 3, (likeliest + 2) % 3
        return ChartDisplay(
            display.key,
            self.family.charts["probabilities"],
            rf"{display.title}, close up",
            (self.outcomes[first], self.outcomes[second]),
            display.formula,
            _inside_simplex,
            columns=[first, second],
            inverse=lambda at: np.roll(prepend(1 - at.sum(axis=-1, keepdims=True), at), likeliest, axis=-1),
        )

    def lattice(self, point: Array) -> Lattice:
        reach = max(3, 1.1 * np.abs(self.family.natural(point)).max() + 0.5)
        logits = levels(-reach, reach, round_step(reach / 5))
        return Lattice(logits, logits, ("e", "e"))

    def sites(self, point: Array) -> Array:
        if point.min() >= _NEAR_EDGE:
            counts = np.array([(4 - i - j, i, j) for i in range(5) for j in range(5 - i)])
            return (counts + 0.4) / 5.2
        # Steps of equal Fisher length in the two rarer outcomes. The likeliest keeps the sum at 1.
        likeliest = int(point.argmax())
        moves = np.delete(np.eye(3) - np.eye(3)[likeliest], likeliest, axis=0)
        return point + (SPREAD * np.sqrt(np.delete(point, likeliest) * point.min()) / 3) @ moves

    def tangent(self, point: Array, change: Array) -> Array:
        growth = change / point
        return growth[..., 1:] - growth[..., :1]

    def change(self, point: Array, vectors: Array) -> Array:
        return apply(self.family.charts["probabilities"].jacobian(point), vectors)

    def portrait(self, points: Array) -> Portrait:
        return Bars(self.outcomes, 1)


class _NamedAtlas(CategoricalAtlas):
    def __init__(self, names: tuple[str, ...], noun: str, summary: str) -> None:
        self.noun, self.outcomes = noun, tuple(map(as_mathematics, names))
        first, second, third = names

        def changed(display: ChartDisplay, *axes: str, **changes: Any) -> ChartDisplay:
            if display.axes:
                pairs = zip(display.axes, axes, strict=True)
                changes["axes"] = tuple(as_mathematics(f"${symbol}$ ({name})") for symbol, name in pairs)
            return replace(display, title=display.title + f" ({summary})" * bool(summary), **changes)

        self.natural = changed(
            self.natural, f"{second} : {first}", f"{third} : {first}", axis_formulas=("", "")
        )
        self.centred = changed(self.centred, f"{second} : {first}", third)
        self.roots = changed(self.roots, second, third)
        self.home = self.expectation = changed(
            self.home, backdrop=partial(_named_triangle, names), base_ticks=None, whole=_WITH_NAMES
        )
        self.displays = (self.natural, self.centred, self.expectation, self.roots)


@lru_cache(maxsize=8)
def named_atlas(names: tuple[str, ...] = (), noun: str = "", summary: str = "") -> CategoricalAtlas:
    """With a name for each outcome, in markup. Each title gives the `summary` of how they were chosen."""
    return _NamedAtlas(names, noun, summary) if names else CategoricalAtlas()
