"""The high-precision cases of tests/data/statistics.json."""

import json

import numpy as np

from duallyflat import geometry
from tests.support import ROOT

_CASES = json.loads((ROOT / "tests" / "data" / "statistics.json").read_text())["cases"]
_SIZED = {"categorical": geometry.Categorical, "dirichlet": geometry.Dirichlet}


def of(op):
    return [case for case in _CASES if case["op"] == op]


def cases(op):
    """The family, p, q and the expected values of each case."""
    for case in of(op):
        name, p, q = case["family"], case["args"]["p"], case["args"]["q"]
        family = _SIZED[name](len(p)) if name in _SIZED else geometry.family(name)
        yield family, np.array(p), np.array(q), np.array(case["expected"], dtype=float)
