import re

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import binom

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from duallyflat.geometry.curved import TwoUnits, risks
from tests.support.cases import each, randoms
from tests.support.painted import film_of
from tests.support.reading import line, report

TOPIC = "dropout-vs-erm"


def flat_risk(t, samples, keep):
    """At κ = 0 the signs are independent coins, and a unit's dropout fit is its plain fit times `keep`."""
    heads, chance = np.arange(samples + 1), (1 + np.tanh(t)) / 2
    w = keep * np.arctanh((2 * heads - samples) / (samples + 2))
    return 2 * binom.pmf(heads, samples, chance) @ (np.log(np.cosh(w) / np.cosh(t)) + (t - w) * np.tanh(t))


def number(text):
    return float(re.search(r"num\{(.*?)\}", text)[1])


def captions(params):
    return " ".join(name for kind, name in film_of(TOPIC, params).shots[-1].before if kind == "caption")


def test_the_default_numbers():
    values, _ = report(TOPIC, {})
    assert (values["risk_erm"], values["risk_dropout"]) == pytest.approx((0.080, 0.033), abs=5e-4)
    assert values["gauss_curvature"] == pytest.approx(-1.16, abs=5e-3)


@each(randoms(range(3), [TOPIC]))
def test_the_curves_are_the_risks_and_meet_at_the_dots(topic, params):
    values, panels = report(topic, params)
    samples, keep = params["samples"], params["keep"]
    for name, kept in (("erm", 1), ("dropout", keep)):
        t, drawn = line(panels["zero"][name]).T
        assert drawn == pytest.approx([flat_risk(each, samples, kept) for each in t], abs=1e-10)

        estimator = risks.Estimator(TwoUnits(params["kappa"]), samples, kept)
        points = line(panels["positive" if -1 < params["kappa"] < 0 else "negative"][name])
        assert points[:, 1] == pytest.approx(estimator.risk(points[:, [0, 0]]), abs=1e-10)
        assert values[f"risk_{name}"] == pytest.approx(estimator.risk([params["signal"]] * 2))

    ((crossing, _),) = panels["zero"]["crossing"]["points"]
    assert crossing == pytest.approx(
        brentq(lambda t: flat_risk(t, samples, 1) - flat_risk(t, samples, keep), 0, 2)
    )


@pytest.mark.parametrize("kappa", [-2, -1, -0.2, 0, 0.5])
def test_each_panel_starts_with_its_sign_of_curvature(kappa):
    panels = load_topic(TOPIC, {"kappa": kappa, "samples": 3}).figure().panels.values()
    starts = [number(panel.title) for panel in panels]
    assert list(np.sign(starts)) == [1, 0, -1]
    assert pytest.approx(-kappa * (kappa + 1)) in starts


def test_by_default_the_winner_changes_while_the_curvature_keeps_its_sign():
    panels = load_topic(TOPIC, {}).figure().panels.values()
    assert [np.sign(number(panel.marks["crossing.label"].text)) for panel in panels] == [1, 0, -1]
    for panel in panels:
        assert [panel.marks[f"lead.{index}"].outline.role for index in (0, 1)] == ["e", "m"]


@pytest.mark.parametrize(("name", "kept"), [("erm", 1), ("dropout", 0.5)])
def test_the_discs_hold_all_the_probability_and_the_ellipse_is_their_spread(name, kept):
    marks = load_topic(TOPIC, {"kappa": 0, "samples": 2}).diagram(0.3).panels["fits"].marks
    rims, coin = marks[f"discs.{name}.rims"].points, binom.pmf(range(3), 2, (1 + np.tanh(0.3)) / 2)
    areas = np.ptp(rims[..., 0], axis=1) ** 2
    fits = kept * np.arctanh([-0.5, 0, 0.5])
    chances = coin[np.abs(rims[:, :-1].mean(axis=1)[..., None] - fits).argmin(axis=-1)].prod(axis=-1)
    assert areas / areas.sum() == pytest.approx(chances)
    mean = coin @ fits
    radii = np.hypot(*(marks[f"spread.{name}"].points - mean).T)
    assert radii == pytest.approx(2 * np.sqrt(coin @ (fits - mean) ** 2), abs=1e-6)


def test_captions_say_what_the_risks_show():
    assert "In all three" in captions({})
    assert "gains nothing" in captions({"keep": 1})
    assert "wins at every signal" in captions({"kappa": -0.5, "samples": 2, "keep": 0.9})
    assert "In all three" not in captions({"keep": 1})


def test_samples_are_fitted_once_and_not_to_check_parameters(monkeypatch):
    calls, fit = [], risks.fit
    monkeypatch.setattr(risks, "fit", lambda *given: calls.append(1) or fit(*given))
    topic = load_topic(TOPIC, {"samples": 31})
    assert not calls
    for signal in (0, 0.3, 0.6):
        topic.diagram(signal)
    load_topic(TOPIC, {"samples": 31, "signal": 1}).figure()
    assert len(calls) == 6


@pytest.mark.parametrize(
    ("key", "value"), [("samples", 41), ("samples", 2.5), ("keep", 0), ("kappa", 4), ("signal", -1)]
)
def test_a_value_out_of_range_is_refused(key, value):
    with pytest.raises(BadInput, match=rf"^{key}: cannot use .*; give .* from"):
        load_topic(TOPIC, {key: value})
