"""What the topics need to know about each family: its charts, its words and its default points."""

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.atlases.categorical import CategoricalAtlas
from duallyflat.diagrams.atlases.gaussian import GaussianAtlas
from duallyflat.diagrams.parameters import Parameter, as_given, blame
from duallyflat.errors import unknown

_ATLASES: dict[str, type[Atlas]] = {"gaussian": GaussianAtlas, "categorical": CategoricalAtlas}

FAMILY = Parameter(as_given, "gaussian, with points μ,σ, or categorical, with three probabilities")


def atlas_of(family: str) -> Atlas:
    with blame("family"):
        if str(family).lower() not in _ATLASES:
            raise unknown("family", str(family), _ATLASES)
        return _ATLASES[family.lower()]()
