from tests.support.samples import EACH_FAMILY, MORE_FAMILIES, SATURATED, TYPED_FAMILY, random_point

USUAL, TYPED = [{}, *EACH_FAMILY[1:3], EACH_FAMILY[4]], [TYPED_FAMILY]
AWKWARD = [
    {"p": (0, 2)},
    {"family": "categorical", "subfamily": "m-line"},
    {"p": (40, 0.01)},
    {"family": "categorical", "p": SATURATED, "through": "0.98,0.01,0.01; 0.9,0.02,0.08"},
]
MORE = [
    *EACH_FAMILY[3::2],
    *MORE_FAMILIES,
    *({**params, "subfamily": "m-line"} for params in (*EACH_FAMILY, TYPED_FAMILY)),
    {"subfamily": "unit-width", "p": (1, 2)},
    {"p": (1e-6, 1)},
    {"p": (3e6, 1e6)},
]


def random_params(seed, rng, family):
    p, *through = (random_point(family, rng) for _ in range(3))
    return {"family": family, "p": p, "subfamily": str(rng.choice(["e-line", "m-line"])), "through": through}
