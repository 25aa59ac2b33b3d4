import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from duallyflat.geometry import Categorical, Flat, alpha_geodesic
from tests.support.reading import kl, line, report
from tests.support.topic_cases.alpha_mean import random_params

PAIR = np.array([(0.8, 0.1, 0.1), (0.1, 0.3, 0.6)])
CORNERS = np.array([(0, 0), (1, 0), (0.5, np.sqrt(0.75))])


def rescaled(values):
    return values / values.sum(axis=-1, keepdims=True)


def values_of(members, alpha, **params):
    return load_topic("alpha-mean", {"members": members, "alpha": alpha, **params}).values


def probabilities(spots):
    return np.column_stack([spots, np.ones(len(spots))]) @ np.linalg.inv(
        np.column_stack([CORNERS, np.ones(3)])
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_mean_is_the_power_mean_and_its_geodesics_are_straight_in_the_powers(seed):
    params = random_params(seed, np.random.default_rng(seed), None)
    members, weights, s = params["members"], rescaled(params["weights"]), (1 - params["alpha"]) / 2
    values, panels = report("alpha-mean", params)
    mean, classes = rescaled((weights @ members**s) ** (1 / s)), values["classes"]
    assert_allclose(values["mean"], mean)
    assert_allclose(panels["triangle"]["mean"]["points"], [rescaled(mean[classes]) @ CORNERS])
    assert_allclose(probabilities(panels["triangle"]["members"]["points"]), rescaled(members[:, classes]))
    for side in panels["triangle"]["sides"]["lines"]:
        powers = rescaled(probabilities(side) ** s)
        assert np.linalg.svd(powers, compute_uv=False)[2] < 1e-9

    # The second panel is an affine image of the rescaled powers.
    powers = rescaled(np.vstack([members, mean])[:, classes] ** s)
    spots = np.vstack([panels["chart"][name]["points"] for name in ("members", "mean")])
    assert_allclose(s * (spots - spots[0]), (powers - powers[0]) @ CORNERS, atol=1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_no_rival_has_a_smaller_weighted_divergence(seed):
    rng = np.random.default_rng(seed)
    params = random_params(seed, rng, None)
    members, weights, s = params["members"], rescaled(params["weights"]), (1 - params["alpha"]) / 2
    topic = load_topic("alpha-mean", params)
    mean, classes = topic.values["mean"], topic.values["classes"]

    def cost(q):
        return weights @ (1 - members**s @ q ** (1 - s)) / (s * (1 - s))

    assert topic.values["divergence"] == pytest.approx(cost(mean))
    assert all(
        cost(rescaled(mean * np.exp(push))) > cost(mean) for push in rng.normal(0, 0.01, (30, len(mean)))
    )
    panels = topic.diagram(topic.alpha, 1, rng.uniform(0, 180), 0.7, 1, 0.5).panels
    # The rival moves three logits by amounts that sum to 0.
    push = np.log(probabilities([panels["triangle"].marks["Q"].at])[0] / mean[classes])
    rival = mean.copy()
    rival[classes] *= np.exp(push - push.mean())
    assert panels["costs"].marks["Q"].at[1] == pytest.approx(cost(rescaled(rival)))


def test_only_the_geometric_mean_stays_on_the_binomials():
    topic = load_topic("alpha-mean", {})
    shown = [topic.diagram(0, 1, 0, 0, alpha, 0.5).readouts["differ"] for alpha in (-1, 0, 1, 3)]
    assert shown == [rf"\num{{{middle}}}" for middle in ("0.255", "0.338", "0.500", "0.745")]
    _, panels = report("alpha-mean", {})
    for name, stays in (("arithmetic", False), ("geometric", True), ("harmonic", False)):
        u, differ = line(panels["model"][name]).T
        assert np.allclose(differ, 2 * u * (1 - u), atol=1e-12) == stays


def test_an_m_line_keeps_arithmetic_means_and_loses_geometric_ones():
    m_line = Flat(Categorical(3), PAIR, "m")
    means = [values_of(PAIR, alpha, weights=(1, 3))["mean"] for alpha in (-1, 1)]
    assert [np.allclose(m_line.project(mean), mean) for mean in means] == [True, False]


def test_the_mean_at_one_has_its_exponential():
    # Entries 1 and 4, beside two that are 1 in both members, average to 2 and not to its logarithm.
    mean = values_of(rescaled(np.array([(1.0, 1, 1), (4, 1, 1)])), 1)["mean"]
    assert mean[0] / mean[1] == pytest.approx(2, rel=1e-14)


def test_each_order_of_kl_has_its_own_minimiser():
    arithmetic, geometric = (values_of(PAIR, alpha) for alpha in (-1, 1))
    forward = [np.mean([kl(p, each["mean"]) for p in PAIR]) for each in (arithmetic, geometric)]
    reverse = [np.mean([kl(each["mean"], p) for p in PAIR]) for each in (geometric, arithmetic)]
    assert_allclose([forward, reverse], [(0.2802, 0.2876), (0.3553, 0.3626)], atol=5e-5)
    assert_allclose([arithmetic["divergence"], geometric["divergence"]], [forward[0], reverse[0]])


def test_the_normaliser_divides_and_is_not_subtracted():
    roots = np.sqrt(PAIR).mean(axis=0)
    shift = np.roots([3, -2 * roots.sum(), roots @ roots - 1]).min()
    assert_allclose((roots - shift) ** 2, (0.423, 0.228, 0.349), atol=5e-4)
    assert_allclose(values_of(PAIR, 0)["mean"], (0.431, 0.219, 0.350), atol=5e-4)


@pytest.mark.parametrize(
    "members",
    [
        "0.8,0.1,0.1;0.1,0.3,0.6",
        "0.8 0.1 0.1\n0.1 0.3 0.6\n",
        "(0.8, 0.1, 0.1), (0.1, 0.3, 0.6)",
        "[[0.8,0.1,0.1],[0.1,0.3,0.6]]",
        "[[0.8 0.1\n 0.1]\n [0.1 0.3 0.6]]",
        "0.8,0.1,0.1,0.1,0.3,0.6",
        "4/5, 1e-1, .1; 0.1, 0.3, 0.6;",
        repr(PAIR.astype(np.float32)),
        "tensor([[0.8000, 0.1000, 0.1000],\n [0.1000, 0.3000, 0.6000]], grad_fn=<SoftmaxBackward0>)",
        ["0.8,0.1,0.1", "0.1,0.3,0.6"],
        PAIR.astype(np.float32),
        PAIR.ravel().tolist(),
    ],
)
def test_members_are_read_as_people_write_them(members):
    assert_allclose(values_of(members, 0)["mean"], alpha_geodesic(*PAIR, 0.5, 0), 1e-6)


@pytest.mark.parametrize("alpha", [-1, 0.5, 1, 3])
def test_exact_zeros_are_kept(alpha):
    members, s = np.array([(0.8, 0.1, 0.1), (0.5, 0.5, 0), (0.2, 0.3, 0.5)]), (1 - alpha) / 2
    values, panels = report("alpha-mean", {"members": members, "alpha": alpha})
    with np.errstate(divide="ignore"):
        mean = rescaled((members**s).mean(axis=0) ** (1 / s) if s else members.prod(axis=0) ** (1 / 3))
    assert_allclose(values["mean"], mean)
    assert_allclose(panels["triangle"]["mean"]["points"], [mean @ CORNERS], atol=1e-12)
    assert ("chart" in panels) == ("sides" in panels["triangle"]) == (alpha < 1)


def test_a_large_table_is_drawn_whole_and_filmed_as_a_sample():
    rng = np.random.default_rng(0)
    members, kinds = rng.dirichlet([1, 2, 3, 4, 0.5], 5000), rng.choice(["old", "new"], 5000)
    frame = dict(zip("abcde", members.T, strict=True)) | {"kind": kinds}
    topic = load_topic("alpha-mean", {"members": frame, "by": "kind", "classes": "d,a,e"})
    mean = rescaled(np.sqrt(members).mean(axis=0) ** 2)
    assert_allclose(topic.values["mean"], mean)
    panel = topic.figure().panels["triangle"]
    assert_allclose(panel.marks["mean"].at, rescaled(mean[[3, 0, 4]]) @ CORNERS, atol=1e-8)
    old = rescaled(members[kinds == "old"][:, [3, 0, 4]])
    assert_allclose(probabilities(panel.marks["members.old"].at), old, atol=1e-12)
    assert panel.title == "3 of 5 classes, rescaled"
    assert [panel.marks[f"backdrop.expectation.{key}"].text for key in ("left", "right", "apex")] == [*"dae"]
    assert "for all 5 outcomes" in topic.caption() and topic.params["members"] == "5000 rows of 5 numbers"
    filmed = topic.diagram().panels["chart"].marks
    assert len(filmed["members.old"].at) + len(filmed["members.new"].at) == 2000


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"members": "0.8,0.1,0.1"}, "members: there must be 2 or more, not 1"),
        ({"members": np.broadcast_to(PAIR[0], (2_000_001, 3))}, "members: .*the limit is 2,000,000 rows"),
        ({"members": ""}, "members: .*not 0"),
        ({"members": 3}, "members: expected points"),
        ({"members": "0.8,0.1,x;0.1,0.3,0.6"}, "members: expected one number"),
        ({"members": "0.8,0.2;0.4,0.6"}, "members: .*classes, not 2"),
        ({"members": "0.8,0.2;0.1,0.3,0.6"}, "members: some have 2 numbers and some 3"),
        ({"members": "0,0.9,0.1;1,0,0", "alpha": 1}, "alpha: .*no mean"),
        ({"members": np.full((2, 4), 0.25), "classes": "0,1,rest"}, "classes: .*not true of merged"),
        ({"members": "2,-1,0.5;1,2,3"}, "members: number 1 .*apply softmax"),
        ({"weights": "1,2,3"}, "weights: there are 3 for 2 members"),
        ({"weights": "0,0"}, "weights: .*all are 0"),
        ({"alpha": 11}, "alpha: cannot use 11; give one from -10 to 10"),
    ],
)
def test_refusals(params, message):
    with pytest.raises(BadInput, match=message):
        load_topic("alpha-mean", params)
