"""Sweeps over topics, parameters and options, of which `make test` runs a sample."""

import zlib
from itertools import product

import pytest

from tests.support.cases import case_id


def sweep(cases, *, seed, slow=(), covering=("topic", "family"), **options):
    """Parametrise a test by `topic`, `params` and every combination of the `options`.

    The default run keeps few of them, but every value of each option and of each key in `covering`.
    The rest, and all the `slow` cases, are left to `make test-all`.
    """

    def rows(some):
        return [(*case, *values) for case in some for values in product(*options.values())]

    seen, quick, rest = set(), [], rows(slow)
    # Ordering by a hash keeps the sample much the same when a case is added.
    for row in sorted(rows(cases), key=lambda row: zlib.crc32(f"{seed}{list(map(case_id, row))}".encode())):
        topic, params, *values = row
        traits = {"topic": topic, "family": params.get("family")}
        covered = {(key, traits[key]) for key in covering} | set(zip(options, values, strict=True))
        (rest if covered <= seen else quick).append(row)
        seen |= covered
    marked = [*quick, *(pytest.param(*row, marks=pytest.mark.slow) for row in rest)]
    return pytest.mark.parametrize(("topic", "params", *options), marked, ids=case_id)


def sample(names, count, *, seed):
    """Two lists, as parameters: a few of the names for the default run, and the rest for `make test-all`."""
    names = sorted(names, key=lambda name: zlib.crc32(f"{seed}{name}".encode()))
    return [
        pytest.param(names[:count], id="few"),
        pytest.param(names[count:], id="rest", marks=pytest.mark.slow),
    ]


def slow_but(quick, values):
    """The values as parameters, of which the default run keeps only the `quick` ones."""
    return [each if each in quick else pytest.param(each, marks=pytest.mark.slow) for each in values]
