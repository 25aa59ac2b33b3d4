"""Potentials and typed formulas as LaTeX."""

import ast
from contextlib import suppress

import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser

from duallyflat.geometry import POTENTIALS, potential
from duallyflat.geometry.formulas import to_latex
from duallyflat.geometry.formulas.parser import syntax_tree
from tests.support.families import FORMULAS


@pytest.mark.parametrize(
    "source",
    [
        *POTENTIALS,
        *FORMULAS.values(),
        "abs(x)^1.5",
        "lgamma(x)",
        "-sqrt(1 - x^2) + 1e-7 x",
        "x atan(x)",
        np.exp,
    ],
)
def test_mathtext_accepts_the_latex(source):
    latex = potential(source).latex(r"\theta")
    assert r"\theta" in latex
    assert MathTextParser("path").parse(f"${latex}$").width > 0


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("x*log(x) + x^2/2", r"x\,\log(x) + x^{2}/2"),
        ("(x^2+y^2)/10 + log(1+exp(x)+exp(y))", r"(x^{2} + y^{2})/10 + \log(1 + e^{x} + e^{y})"),
        ("1/2 x^2 - (x - 2*3)", r"\frac{1}{2}\,x^{2} - (x - 2 \cdot 3)"),
        ("-2x^-1 + 1e-7 log(x)^2", r"{-}2\,x^{{-}1} + 10^{-7}\,(\log(x))^{2}"),
        ("0 < x < inf", r"0 < x < \infty"),
    ],
)
def test_a_formula_is_shown_as_it_was_typed(typed, shown):
    assert to_latex.latex(syntax_tree(typed), {}) == shown


def test_what_is_shown_reads_back_as_the_same_function():
    random = np.random.default_rng(4)

    def formula(depth):
        if not depth:
            return random.choice(["x", "y", "2", "3", "0.5", "2.5e-05", "pi"])
        shapes = [
            "({})+({})",
            "({})-({})",
            "({})*({})",
            "({})/({})",
            "({})^2",
            "-({})",
            "tanh({})",
            "exp({})",
        ]
        return random.choice(shapes).format(formula(depth - 1), formula(random.integers(depth)))

    def value(text):
        names = {"x": 0.7, "y": 1.3, "e": np.e, "pi": np.pi, "tanh": np.tanh, "exp": np.exp}
        return eval(ast.unparse(syntax_tree(text)), names)

    for typed in (formula(3) for _ in range(300)):
        shown = to_latex.latex(syntax_tree(typed), {}).replace("{-}", "-")
        with np.errstate(all="ignore"), suppress(ArithmeticError):
            assert value(shown) == pytest.approx(value(typed), rel=1e-9, abs=1e-12, nan_ok=True), (
                typed,
                shown,
            )
