import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.diagrams.core.formatting import readout
from duallyflat.errors import BadInput
from duallyflat.geometry.integrand import Integrand
from tests.support.cases import each, randoms
from tests.support.reading import kl, line, report

RANDOM = each(randoms(range(10), ["kl-asymmetry"]))


def integrand(p, q):
    return lambda x: norm.pdf(x, *p) * (norm.logpdf(x, *p) - norm.logpdf(x, *q))


@RANDOM
def test_the_signed_area_is_the_divergence(topic, params):
    values, panels = report(topic, params)
    scales = load_topic(topic, params).scales
    for order in ("pq", "qp"):
        first, second = (params[name] for name in order)
        assert values[f"kl_{order}"] == pytest.approx(kl(first, second))
        for name in order:
            mean = params[name][0]
            assert panels[order][f"{name}.peak"]["points"] == [
                pytest.approx([mean, norm.pdf(mean, *params[name])])
            ]
        area = 0
        for name, mark in panels[order].items():
            if name.startswith("integrand.lobe"):
                x, y = line(mark).T
                y = (y - line(panels[order]["integrand.zero"])[0, 1]) / scales.magnified
                assert y == pytest.approx(integrand(first, second)(x), abs=1e-9)
                assert (y * (-1 if mark["role"] == "cross" else 1)).min() > -1e-9
                area += np.trapezoid(y, x)
        # The panel leaves out the far tails.
        assert area == pytest.approx(values[f"kl_{order}"], rel=0.02)


@RANDOM
def test_the_larger_order_has_the_narrower_bell_second(topic, params):
    values, _ = report(topic, params)
    assert (values["kl_pq"] > values["kl_qp"]) == (params["q"][1] < params["p"][1])


@RANDOM
def test_the_parts_lie_between_the_crossings(topic, params):
    p, q = params["p"], params["q"]
    found = Integrand(p, q)
    assert norm.logpdf(found.crossings, *p) == pytest.approx(norm.logpdf(found.crossings, *q))
    ends = p[0] + 12 * p[1] * np.array([-1, 1])
    cuts = np.unique(np.clip([*ends, p[0], *found.crossings], *ends))
    areas = np.array([quad(integrand(p, q), *cuts[i : i + 2])[0] for i in range(len(cuts) - 1)])
    assert found.parts == pytest.approx((areas[areas > 0].sum(), -areas[areas < 0].sum()), abs=1e-9)


def test_equal_widths_cross_once_and_equal_bells_never():
    assert Integrand((0, 2), (3, 2)).crossings.tolist() == [1.5]
    assert Integrand((1, 2), (1, 2)).crossings.size == 0
    assert Integrand((1, 2), (1, 2)).parts == (0, 0)


@pytest.mark.parametrize(("shift", "width"), [(-1, 0.6), (-1, 1), (-1, 1.6)])
def test_a_sweep_reads_out_and_plots_both_orders(shift, width):
    p, q = (2, 0.5), (2 + 0.5 * shift, 0.5 * width)
    diagram = load_topic("kl-asymmetry", {"p": p, "q": (0, 1)}).diagram(shift, width, own=0)
    orders = [kl(p, q), kl(q, p)]
    assert [diagram.readouts[order] for order in ("pq", "qp")] == [readout(value, 1) for value in orders]
    marks = diagram.panels["widths"].marks
    assert marks["profile.dots"].at[:, 1] == pytest.approx(orders)
    share = np.array([(width - 0.4) / 1.6])  # of the way along each curve
    spots = [marks[f"profile.{order}"].trace(share, np.zeros(1))[0] for order in ("pq", "qp")]
    assert np.ravel(spots) == pytest.approx([q[1], orders[0], q[1], orders[1]])


@pytest.mark.parametrize(
    ("params", "message"), [({"q": "1,0"}, "q: .*sigma > 0"), ({"p": "1"}, "p: .*length 2")]
)
def test_bad_input(params, message):
    with pytest.raises(BadInput, match=message):
        load_topic("kl-asymmetry", params)


@pytest.mark.parametrize("width", [0.6, 0.45, 0.3])
def test_a_squeezed_bell_and_its_integrands_stay_in_view(width):
    panels = load_topic("kl-asymmetry", {}).diagram(shift=1, width=width).panels
    for panel in (panels["pq"], panels["qp"]):
        assert panel.marks["q.peak"].at[1] == pytest.approx(norm.pdf(0, 0, width))
        assert panel.marks["q.peak"].at[1] < panel.y.limits[1]
        lobe = panel.marks["integrand.lobe0"].outline
        assert lobe.trace(np.linspace(*panel.x.limits, 999))[:, 1].max() < 0  # under the bells
