"""What the topics need to know about each family: its charts, its words and a few typical points."""

from typing import Any

from duallyflat import geometry
from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.atlases.categorical import CategoricalAtlas
from duallyflat.diagrams.atlases.gaussian import GaussianAtlas
from duallyflat.diagrams.atlases.general import GeneralAtlas
from duallyflat.diagrams.atlases.positive import BetaAtlas, GammaAtlas, MeasuresAtlas
from duallyflat.diagrams.core.parameters import Parameter, as_given
from duallyflat.errors import BadInput, blame

_ATLASES: dict[type, type[Atlas]] = {
    type(atlas.family): atlas
    for atlas in (GaussianAtlas, CategoricalAtlas, GammaAtlas, BetaAtlas, MeasuresAtlas)
}

FAMILY_PARAMETERS = {
    "family": Parameter(
        as_given,
        "gaussian, categorical, gamma, beta, positive-measures, euclidean, or a potential in x and y",
    ),
    "domain": Parameter(as_given, 'for a formula, where it applies, as in "x > 0, y < 0"'),
}


def atlas_of(source: Any, domain: Any = None) -> Atlas:
    with blame("family"):
        family = geometry.family(source, domain)
        if family.dim != 2:
            raise BadInput(
                f"{family.name} has dimension {family.dim} and this topic draws dimension 2; "
                "name a family such as gaussian, or type a formula in x and y"
            )
        return _ATLASES[type(family)]() if type(family) in _ATLASES else GeneralAtlas(family)
