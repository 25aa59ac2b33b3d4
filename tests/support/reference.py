"""The high-precision cases of tests/data/statistics.json."""

import json

import numpy as np

from duallyflat import geometry
from tests.support import ROOT

_CASES = json.loads((ROOT / "tests" / "data" / "statistics.json").read_text())["cases"]


def cases(op):
    """The family, p, q and the expected values of each case."""
    for case in (case for case in _CASES if case["op"] == op):
        name, p, q = case["family"], case["args"]["p"], case["args"]["q"]
        family = geometry.Categorical(len(p)) if name == "categorical" else geometry.family(name)
        yield family, np.array(p), np.array(q), np.array(case["expected"], dtype=float)
