"""The high-precision cases of tests/data/values.json, each at its own tolerance."""

import json

import numpy as np
import pytest

from duallyflat import geometry
from tests.support import ROOT

CASES = json.loads((ROOT / "tests" / "data" / "values.json").read_text())["cases"]
METHODS = {"fisher_rao": "distance", "pythagoras": "leftover"}


def flat(value):
    return np.append(value["mean"], value["cov"]) if isinstance(value, dict) else value


def operation(case):
    if case["op"].startswith("alpha"):
        return getattr(geometry, case["op"])
    match case["family"]:
        case "potential":
            owner = geometry.potential(case["args"]["name"])
        case "categorical":
            owner = geometry.Categorical(len(case["args"]["p"]))
        case "mvn":
            owner = geometry.MultivariateNormal(len(case["args"]["p"]["mean"]))
        case name:
            owner = geometry.family(name)
    return getattr(owner, METHODS.get(case["op"], case["op"]))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['family']}-{case['op']}-{case['tag']}")
def test_reference_value(case):
    got = operation(case)(**{key: flat(value) for key, value in case["args"].items() if key != "name"})
    expected = np.array(flat(case["expected"]))
    assert np.shape(got) == expected.shape
    assert np.all(np.abs(got - expected) <= case["rtol"] * np.where(expected == 0, 1, np.abs(expected)))
