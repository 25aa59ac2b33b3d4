"""Parameters to try, gathered from each topic's module in `topic_cases`.

Such a module has `USUAL`, `TYPED` and `AWKWARD` parameters, `MORE` for the long sweeps, and `random_params`.
"""

import zlib
from importlib import import_module

import numpy as np
import pytest

from duallyflat.diagrams.core.catalog import entries
from tests.support.samples import FAMILIES

TOPICS = list(entries())
_MODULES = {
    name: import_module(f"tests.support.topic_cases.{entry.module}") for name, entry in entries().items()
}

PLAIN = [(topic, {}) for topic in TOPICS]
USUAL, TYPED, AWKWARD, MORE = (
    [(topic, params) for topic, module in _MODULES.items() for params in getattr(module, kind, [])]
    for kind in ("USUAL", "TYPED", "AWKWARD", "MORE")
)


def randoms(seeds, topics=TOPICS, families=FAMILIES):
    def params(topic, seed):
        rng = np.random.default_rng([seed, zlib.crc32(topic.encode())])
        return _MODULES[topic].random_params(seed, rng, families[seed % len(families)])

    return [(topic, params(topic, seed)) for topic in topics for seed in seeds]


def each(quick, slow=()):
    """Parametrise a test by topic and parameters; the slow ones are left to `make test-all`."""
    cases = [pytest.param(*case) for case in quick] + [
        pytest.param(*case, marks=pytest.mark.slow) for case in slow
    ]
    return pytest.mark.parametrize(("topic", "params"), cases, ids=case_id)


def case_id(value):
    if not isinstance(value, dict):
        return str(value)
    return ";".join(
        "".join(item) if isinstance(item, str | dict) else ",".join(f"{x:.3g}" for x in np.ravel(item))
        for item in value.values()
    )
