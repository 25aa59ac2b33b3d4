"""Seeded edits that an author might make to a figure, as keywords of `duallyflat.figure`."""

import re

import numpy as np

from duallyflat.diagrams.core.edits import SIDES
from duallyflat.diagrams.editing.names import mark_names
from duallyflat.diagrams.editing.symbols import nameable
from duallyflat.diagrams.editing.wording import figure_texts

TEXTS = ["", "$x$", r"$q^*_{t+1}$", "target", "mixture path", r"the $\beta$-step of our method"]


def random_limits(rng, topic):
    """One or both axes of some panels, moved and made from half to twice as long."""
    figure, limits = topic.figure(), {}
    for key in rng.choice(figure.numbered, 2):
        for name in rng.choice(["x", "y"], 2):
            axis = getattr(figure.panels[key], name)
            length = np.ptp(axis.limits)
            ends = np.mean(axis.limits) + length * (
                rng.uniform(-0.3, 0.3) + 2 ** rng.uniform(-2, 0) * np.array([-1, 1])
            )
            limits[f"{key}.{name}"] = 10**ends if axis.log else ends
    return {"limits": limits}


def random_labels(rng, topic):
    figure = topic.figure()
    own, bare = mark_names(figure)
    own = [name for name in own if name.endswith(".label")]
    names = [*rng.choice(own, 2), *rng.choice(bare or own, 1), f"{rng.choice(figure.numbered)}.title"]
    labels = {name: str(rng.choice(TEXTS)) for name in names}
    return {"labels": labels | {f"{rng.choice(own)}.side": rng.choice([*SIDES])}}


def random_symbols(rng, topic):
    """Up to four letters become symbols that no topic has, some with scripts of their own."""
    bases = rng.permutation([r"\xi", r"\omega", r"\Phi", r"\zeta", "W", "J", r"\mathcal{A}"])
    forms = ["{}", "{}^*", "{}_0", "{}'", r"\hat{{{}}}"]
    chosen = zip(rng.permutation(letters(figure_texts(topic)))[:4], bases, strict=False)
    notation = {str(name): rng.choice(forms).format(base) for name, base in chosen}
    divergences = [r"D_{\mathrm{KL}}(#1 \| #2)", "V(#1, #2)", r"\mathrm{KL}(#1\,\|\,#2)"]
    return {"notation": notation | {"KL": str(rng.choice(divergences))}}


def letters(texts):
    return [name for name in nameable(texts) if not re.search(r"[_^]|^\\(hat|bar|tilde)", name)]


KINDS = [random_symbols, random_limits, random_labels]


def random_edits(rng, topic):
    return {key: value for kind in KINDS for key, value in kind(rng, topic).items()}
