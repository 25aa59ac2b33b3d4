"""The ways in which people type a formula: each gives the function that was meant, or a short refusal."""

from math import atan, cosh, e, exp, inf, lgamma, log, pi, sqrt

import numpy as np
import pytest

from duallyflat.errors import BadInput
from duallyflat.geometry import family, potential
from duallyflat.geometry.formulas.formula import VARIABLES, Formula
from duallyflat.geometry.formulas.parser import syntax_tree

x, y = 0.7, 1.9
MEANINGS = [
    (x * log(x), ["x log x", "x*ln(x)", "xlnx", r"x\log x", r"x \, \ln{x}", "t log t", "θ log θ", "θlogθ"]),
    (x * log(x) - x, ["x log x-x", "xlogx − x", "x(log x – 1)", r"x \cdot \log\left(x\right) - x"]),
    (exp(x), ["e^x", "E**X", "eˣ", "np.exp(x)", "math.e**x", r"\mathrm{e}^{\theta}", "exp x", r"\exp\{x\}"]),
    (2 * x**2, ["2x^2", "2 x²", "2theta^2", "2t^2", "2xx", "2.x^2", ".2e1x^2", "02x^2", "2‖x‖²", "2||x||^2"]),
    (x**2 / 2, [r"\frac{x^2}{2}", r"\tfrac12 x^2", r"\frac{1}{2}x^{2}", "1/2 x^2", "½x²", "1/2*x**2"]),
    (
        x**2,
        ["psi(x) = x^2", "ψ(θ) = θ²", "y = x^2", "$x^2$", r"$$\psi(\theta) := \theta^2$$", r"\[f = x^2\]"],
    ),
    (log(1 + exp(x)), [r"\log(1+e^x)", r"\log\bigl(1+e^{x}\bigr)", "np.log1p(np.exp(x))", "ln[1 + e^t]"]),
    (log(1 + exp(x)), [r"\operatorname{softplus}(x)", r"\log{(1+\exp\theta)}", r"\log\{e^x + 1\}"]),
    (abs(x - 1) ** 3, ["|x-1|^3", r"\left|x - 1\right|^3", r"\lvert x-1\rvert^3", "|x-1||x-1|^2"]),
    (x * log(x) + abs(x - 1), ["|x| log|x| + ||x| - 1|"]),
    (x**24 + 1 / x + exp(2 * x), ["x²⁴ + x⁻¹ + e²ˣ", "x^24 + x^-1 + e^{2x}"]),
    (-sqrt(x), ["−√x", r"-\sqrt{x}", "-x^(1/2)", r"-x^\frac12", "-x^½"]),
    (x * log(x, 2) + log(x, 10), [r"x \log_2 x + \log_{10}(x)", "x*log2(x) + log10 x"]),
    (lgamma(x), [r"\log\Gamma(x)", "ln Γ(x)", "scipy.special.gammaln(x)"]),
    (log(cosh(x)) + pi * atan(x), ["log cosh x + π arctan x"]),
    (x**2 + 2 * y**2, ["x1^2 + 2x2^2", "x_1^2 + 2x_{2}^2", "θ₁² + 2θ₂²", "f(x, y) = x^2 + 2y^2"]),
    (x**2 * y + x * y, ["x^2y + xy", "x²y + x y", r"\theta_1^2\theta_2 + \theta_1\theta_2"]),
    (x * log(x / y), ["x log(x/y)", r"x\log\frac{x}{y}"]),
    (log(x) * log(y) + x * exp(y) + e * x, ["log x log y + xe^y + e x"]),
    (exp(-(x**2)) / 2 + x**3 / 2 + exp(x) * y, ["e^-x^2/2 + x^3/2 + e^x y"]),
]


def value_of(text):
    return float(Formula(syntax_tree(text)).expression.subs(zip(VARIABLES, (x, y), strict=True)))


@pytest.mark.parametrize(("text", "value"), [(text, value) for value, texts in MEANINGS for text in texts])
def test_a_spelling_means_what_it_says(text, value):
    assert value_of(text) == pytest.approx(value, rel=1e-14)


REFUSALS = {
    r"x/\(2y\)": ["1/2x", "x^2/4y", "x^2/4 y", "1/2(1 - x)", "1/x log x", r"1/2\theta"],
    r"e\^\(2x\)": ["e^2x", "e^xy", "e^-2x", "2^3x", "e^x(1 + x)"],
    r"log\(x/y\)": ["x log x/y", "log x y", "log xy", "log x^2", "log x(1 - x)"],
    "argument in brackets": ["log 2x", "log2x", "log 1+e^x", "exp -x", "log^2 x", "√1+x²", "log_3(x)"],
    r"x\^\(1/2\)": ["x^2 - x^1/2", "-(1 - x)**1/2"],
    r"x\^\(1/3\)": [r"-\sqrt[3]{x}"],
    "write x1 and x2": ["exp(x[0]) + exp(x[1])", "exp(x(1)) + exp(x(2))", "e^(θ^1) + e^(θ^2)", "θ¹θ²"],
    "mixes the variables": ["exp(x) + x2", "t x^2", "θ^2 + y^2"],
    "unknown": ["log(1 + ex)", "a x^2", "x0^2 + x1^2", "x1^2 + x3^2", "e(x)", "max(x, 0)", "x2 + y2"],
    "write lgamma": ["log(gamma(x))"],
    "raw string": ["\frac{x^2}{2}", "e^\theta"],
    r"abs\(": ["|2|x| - 1|"],
    "cannot appear": ["f(y, x) = x^2 + 2y^2", "x!", "2ᵗ", "lambda x: x**2", "x, 5x^2", "x^2 + inf"],
    "cannot read": ["x 2", "|x", "x)", "()", "x//2", r"\frac{x}", "$$", "1.2.3x"],
    "too deeply": ["(" * 199 + "x" + ")" * 199],
}


@pytest.mark.parametrize(
    ("text", "remedy"), [(text, key) for key, texts in REFUSALS.items() for text in texts]
)
def test_a_doubtful_spelling_is_refused(text, remedy):
    with pytest.raises(BadInput, match=remedy) as refusal:
        family(text)
    assert len(str(refusal.value)) < 140


def test_python_arithmetic_keeps_its_meaning():
    rng = np.random.default_rng(0)
    for _ in range(100):
        terms = rng.choice(["x", "y", "2", "0.5", "(x + 2)", "exp(-x)", "-y", "x**-2", "2**y**2", "-x**2"], 5)
        text = "".join(term + rng.choice(list("+-*/")) for term in terms) + "3"
        assert value_of(text) == pytest.approx(eval(text), rel=1e-12, abs=1e-12), text


def test_any_jumble_is_read_or_refused():
    rng = np.random.default_rng(0)
    pieces = [*"xyθte12.()|^²/*-,=<_{}\\ ", "log", "frac", "inf"]
    read = 0
    for _ in range(2000):
        try:
            Formula(syntax_tree("".join(rng.choice(pieces, rng.integers(1, 7)))))
        except BadInput:
            continue
        read += 1
    assert 0 < read < 2000


@pytest.mark.parametrize(
    ("text", "domain", "expected"),
    [
        ("t log t", None, (0, inf)),
        ("cosh theta", "|θ| ≤ 2", (-2, 2)),
        (r"$\theta^3$", r"$0\le\theta < \infty$", (0, inf)),
        ("-log1p(x)", None, (-1, inf)),
        ("-log2(x)", "x <= 3", (0, 3)),
    ],
)
def test_domains_are_spelt_likewise(text, domain, expected):
    assert potential(text, domain).domain == expected


@pytest.mark.parametrize(("text", "curvature"), [("|x|^2", 2), ("|x| - log(1 + |x|)", 1), ("|x|^3", 0)])
def test_a_smooth_function_of_the_absolute_value_has_its_curvature_at_zero(text, curvature):
    assert (potential(text).slope(0), potential(text).curvature(0)) == (0, curvature)
