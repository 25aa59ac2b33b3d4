from tests.support.samples import SATURATED

USUAL = [{}, {"subfamily": "circle"}, {"p": (0.49, 0.02, 0.49)}]
AWKWARD = [{"p": (0.25, 0.5, 0.25)}, {"p": (0.5, 1e-9, 0.5)}, {"p": (-6, 8)}, {"p": SATURATED}]
MORE = [{"p": (1, 0)}, {"p": (1e-5, 0)}, {"p": (0.01, 0.98, 0.01)}, {"p": (0.44, 0.119, 0.441)}]


def random_params(seed, rng, family):
    return {"p": tuple(rng.uniform(-2, 2, 2) if seed % 3 == 1 else rng.dirichlet([2, 0.5, 2]))}
