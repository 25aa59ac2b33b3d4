"""Named constants, in the geometry and as the parameters of topics."""

from math import inf

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import Plot
from duallyflat.diagrams.core.catalog import topic_class
from duallyflat.errors import BadInput
from duallyflat.figures.captions import parameters_of
from duallyflat.geometry import family, potential
from duallyflat.geometry.formulas import parser, symbolic
from duallyflat.scenes.engine.pictures import Pictures

TSALLIS = {"potential": "x^a/(a*(a-1))", "base": 1, "probe": 2}


@pytest.mark.parametrize(
    ("text", "constants", "plain", "shown"),
    [
        ("x^a/(a(a-1))", {"a": 1.5}, "x^1.5/0.75", r"x^{a}/(a\,(a - 1))"),
        ("ax^2 + e^{kx}", {"a": 2, "k": -3}, "2x^2 + e^(-3x)", r"a\,x^{2} + e^{k\,x}"),
        (r"λx² + \alpha x^4", {"lambda": 2, "alpha": 1}, "2x^2 + x^4", r"\lambda\,x^{2} + \alpha\,x^{4}"),
        ("rate*(x - x_0)^2", {"rate": 3, "x0": 1}, "3(x - 1)^2", r"\mathrm{rate}\,(x - x_{0})^{2}"),
        ("log(K + e^x)", {"K": 2}, "log(2 + e^x)", r"\log(k + e^{x})"),
        ("log(sinh(b x)/x)", {"b": 2}, "log(sinh(2x)/x)", r"\log(\sinh(b\,x)/x)"),
        ("|x|^p", {"p": 2}, "x^2", "|x|^{p}"),
    ],
)
def test_a_constant_acts_as_its_number_and_shows_as_a_letter(text, constants, plain, shown):
    named, typed = potential(text, constants=constants), potential(plain)
    assert (named.domain, named.latex()) == (typed.domain, shown)
    x = np.array([[0], [1e-7], [0.4], [3], [60]])[int(named.domain[0] == 0) :]
    for order in range(4):
        assert_allclose(named.family._derivative(x, order), typed.family._derivative(x, order), 1e-9)


def test_the_domain_follows_the_constants_but_not_whether_a_power_is_whole():
    assert potential("-log(x - c)", "x < top", {"c": 2, "top": 5}).domain == (2, 5)
    assert potential("x^a", constants={"a": 2}).domain == (0, inf)


def test_a_plot_takes_constants():
    plot = Plot("a x^2 + y^2", constants={"a": 3})
    assert_allclose(plot.family.metric((1, 1)), [[6, 0], [0, 2]])


@pytest.mark.parametrize(
    ("text", "constants", "message"),
    [
        ("a x^2", {}, "unknown name 'a' in the formula; if it is a constant, give it a value"),
        ("rate x^2", {"rat": 1}, "unknown constant 'rat'; did you mean 'rate'"),
        ("x^2 + exq(y)", {"exq": 1}, "unknown function 'exq'; did you mean 'exp'"),
        ("x^2 + exq y", {}, "did you mean 'exp'"),
        ("x^2 + tan y", {}, "unknown function 'tan'"),
        ("x^2/(a - 1)", {"a": 1}, "divides by 0"),
        ("x^2 + log(a)", {"a": -1}, "not a real number"),
        ("a x^2", {"a": -1}, "not strictly convex"),
        ("a x^2", {"a": np.nan}, "finite number"),
        ("a x^2", [1], "by name"),
        ("A x^2 + ax", {"a": 1}, "the same constant"),
        ("gaussian", {"a": 1}, "has no constants"),
        *((text, {"a": 2}, "two ways") for text in ["e^ax", "x^2a", "x^2/2a", "1/a x^2"]),
    ],
)
def test_bad_constants_are_refused(text, constants, message):
    with pytest.raises(BadInput, match=message):
        family(text, constants=constants)


def test_a_topic_takes_a_constant_as_a_parameter():
    topic = topic_class("tangent-gap")(TSALLIS, a="3")
    assert topic.values["gap"] == pytest.approx(8 / 6 - 1 / 6 - 1 / 2)
    assert parameters_of(topic).endswith("; a = 3.")
    assert "a" not in type(topic).parameters
    plane = topic_class("three-geodesics")(family="e^x + b e^y", b=2)
    assert plane.atlas.family.potential((0, 0)) == 3


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("tangent-gap", TSALLIS, "potential: unknown name 'a'"),
        ("tangent-gap", {"potential": "alpha x^2", "alpah": 1}, "parameter 'alpah'; did you mean 'alpha'"),
        ("tangent-gap", {"a": 1}, "unknown parameter 'a'"),
        ("tangent-gap", TSALLIS | {"a": "big"}, "^a: "),
        ("pythagoras", {"family": "x^p + y^p"}, "has its own p"),
        ("dual-charts", {"family": "m x^2 + y^2", "m": 1}, "has its own m"),
    ],
)
def test_a_topic_names_what_is_wrong_with_a_constant(name, given, message):
    with pytest.raises(BadInput, match=message):
        topic_class(name)(given)


def test_a_sweep_neither_parses_nor_differentiates_again(monkeypatch):
    topic = topic_class("tangent-gap")(TSALLIS, a=1.55)  # a value that no other test has left in a cache
    topic.figure()
    assert Pictures(topic).numbers("a") == 1.55
    monkeypatch.delattr(parser, "tokens")
    monkeypatch.delattr(symbolic, "_partial")
    for a in (1.7, 2, 2.6):
        assert topic.changed(a=a).values["gap"] == pytest.approx((2**a - 1 - a) / (a * (a - 1)))
