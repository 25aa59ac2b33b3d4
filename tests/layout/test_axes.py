import numpy as np
import pytest

from duallyflat.diagrams.core.diagram import Axis
from duallyflat.layout.axes import scale_of


@pytest.mark.parametrize("seed", range(200))
def test_ticks_are_few_short_and_true(seed):
    rng = np.random.default_rng(seed)
    width = 10 ** rng.uniform(-12, 12)
    low = width * rng.choice([rng.uniform(-1, 0), rng.normal() * 10 ** rng.uniform(0, 8)])
    most = rng.integers(3, 6)
    name, ticks = scale_of(Axis((low, low + width), "x"), most)
    assert 2 <= len(ticks) <= most
    # The axis name is a formula in x whose value is the tick's text.
    formula = (
        name.strip("$").replace(r"\,", "").replace(r"{\times}", "*").replace(r"\num", "").replace("^", "**")
    )
    for value, text in ticks:
        digits = text.removeprefix(r"$\num{").removesuffix("}$")
        assert low - 1e-6 * width <= value <= low + width * (1 + 1e-6)
        assert len(digits) <= 5
        assert eval(formula.replace("{", "(").replace("}", ")"), {"x": value}) == pytest.approx(
            float(digits), abs=1e-4
        )


@pytest.mark.parametrize(
    ("limits", "values"),
    [((-6.5, 0.5), (1e-6, 1e-4, 1e-2, 1)), ((-0.1, 1.2), (1, 3, 10)), ((0.28, 0.62), (2, 3, 4))],
)
def test_a_logarithmic_axis_has_round_ticks_at_any_span(limits, values):
    assert [10**at for at, _ in scale_of(Axis(limits, log=True), 5).ticks] == pytest.approx(values)


def test_an_axis_that_counts_has_whole_ticks():
    assert [at for at, _ in scale_of(Axis((-0.1, 1.1), counts=True), 5).ticks] == [0, 1]


@pytest.mark.parametrize(
    ("axis", "name"),
    [
        (Axis((0, 4e-4), "a = b", symbol="a"), r"$a\,/\,10^{-4}$"),
        (Axis((0, 4), "a = b", symbol="a"), "$a = b$"),
        (Axis((0, 4e-4), "a - b"), r"$(a - b)\,/\,10^{-4}$"),
        (Axis((0, 4e-4)), r"${\times}10^{-4}$"),
        (Axis((70, 70 + 4e-4)), r"${\times}10^{-4} + \num{70}$"),
    ],
)
def test_a_power_of_ten_follows_the_symbol_or_stands_alone(axis, name):
    assert scale_of(axis, 5).name == name
