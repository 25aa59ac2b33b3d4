import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import binom

from duallyflat.diagrams.catalog import load_topic
from duallyflat.errors import BadInput
from duallyflat.geometry.curved import TwoUnits, risks
from tests.cases import each, randoms
from tests.painted import film_of

from .reading import line, report

TOPIC = "dropout-vs-erm"


def flat_risk(t, samples, keep):
    """At κ = 0 the signs are independent coins, and a unit's dropout fit is its plain fit times `keep`."""
    heads, chance = np.arange(samples + 1), (1 + np.tanh(t)) / 2
    w = keep * np.arctanh((2 * heads - samples) / (samples + 2))
    return 2 * binom.pmf(heads, samples, chance) @ (np.log(np.cosh(w) / np.cosh(t)) + (t - w) * np.tanh(t))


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
    curves = report(TOPIC, {"kappa": kappa, "samples": 3})[1]["curvature"]
    starts = [line(curves[key])[0, 1] for key in ("positive", "zero", "negative")]
    assert list(np.sign(starts)) == [1, 0, -1]
    assert pytest.approx(-kappa * (kappa + 1)) in starts


def test_by_default_the_winner_changes_while_the_curvature_keeps_its_sign():
    curves = report(TOPIC, {})[1]["curvature"]
    at_crossings = [curves[f"{key}.crossing"]["points"][0][1] for key in ("positive", "zero", "negative")]
    assert list(np.sign(at_crossings)) == [1, 0, -1]


def test_the_rings_hold_all_the_probability_in_proportion():
    rings = (
        load_topic(TOPIC, {"kappa": 0, "samples": 2}).diagram(0.3).panels["fits"].marks["erm.rings"].points
    )
    areas, coin = np.ptp(rings[..., 0], axis=1) ** 2, binom.pmf(range(3), 2, (1 + np.tanh(0.3)) / 2)
    assert areas / areas.sum() == pytest.approx(np.outer(coin, coin).ravel())


def test_captions_say_what_the_risks_show():
    assert "In all three" in captions({})
    assert "gains nothing" in captions({"keep": 1})
    assert "wins at every signal" in captions({"kappa": -0.5, "samples": 2, "keep": 0.9})
    assert "In all three" not in captions({"keep": 1})


def test_samples_are_fitted_once_and_not_to_check_parameters(monkeypatch):
    calls, fit = [], risks.fit
    monkeypatch.setattr(risks, "fit", lambda *given: calls.append(1) or fit(*given))
    topic = load_topic(TOPIC, {})
    assert not calls
    for signal in (0, 0.3, 0.6):
        topic.diagram(signal)
    assert len(calls) == 6


@pytest.mark.parametrize(
    ("key", "value"), [("samples", 41), ("samples", 2.5), ("keep", 0), ("kappa", 4), ("signal", -1)]
)
def test_a_value_out_of_range_is_refused(key, value):
    with pytest.raises(BadInput, match=rf"^{key}: cannot use .*; give .* from"):
        load_topic(TOPIC, {key: value})
