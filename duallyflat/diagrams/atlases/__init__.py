"""What the topics need to know about each family: its charts, its words and a few typical points."""

from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import Any

from duallyflat import geometry
from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.atlases.categorical import CategoricalAtlas
from duallyflat.diagrams.atlases.gaussian import GaussianAtlas
from duallyflat.diagrams.atlases.general import GeneralAtlas
from duallyflat.diagrams.atlases.line import LineAtlas
from duallyflat.diagrams.atlases.positive import BetaAtlas, GammaAtlas, MeasuresAtlas
from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.formula_topic import FormulaTopic
from duallyflat.diagrams.core.parameters import Parameter, formula, numbers, text
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import FAMILIES, POTENTIALS, Array, Family, Potential, TypedPotential

ATLASES: dict[type, type[Atlas]] = {
    type(atlas.family): atlas
    for atlas in (GaussianAtlas, CategoricalAtlas, GammaAtlas, BetaAtlas, MeasuresAtlas)
}


def atlas_of(source: Any, domain: Any = None, constants: Any = None) -> Atlas:
    with blame("family"):
        family = geometry.family(source, domain, constants)
        if family.dim != 2:
            raise BadInput(
                f"{family.name} has dimension {family.dim} and this topic draws dimension 2; "
                "name a family such as gaussian, or type a formula in x and y"
            )
        return _atlas(family)


def any_atlas(source: Any, domain: Any = None, constants: Any = None) -> Atlas:
    """For a family of one or two dimensions, or a convex function of one variable."""
    if isinstance(source, str) and (name := source.strip().lower()) not in FAMILIES:
        source = POTENTIALS.get(name, source)
    if isinstance(source, Potential):
        source = source.family if isinstance(source, TypedPotential) else source.latex()
    try:
        family = geometry.family(source, domain, constants)
    except BadInput as error:
        if not callable(source):
            raise
        try:  # its one argument may be a number, and not an array
            return any_atlas(geometry.potential(source, domain, constants))
        except BadInput:
            raise error from None
    if family.dim > 2:
        raise BadInput(f"the {family.name} family has {family.dim} dimensions, and a Plot draws one or two")
    return _atlas(family)


@lru_cache(maxsize=32)
def _atlas(family: Family) -> Atlas:
    if family.dim == 1:
        return LineAtlas(family)
    return ATLASES[type(family)]() if type(family) in ATLASES else GeneralAtlas(family)


class FamilyTopic(FormulaTopic):
    """A topic that can be drawn in any family of dimension 2."""

    family: str = formula(
        "gaussian",
        "a potential in x and y",
        ("gaussian", "categorical", "gamma", "beta", "positive-measures", "euclidean"),
    )
    domain: str | None = text(None, 'for a formula, where it applies, as in "x > 0, y < 0"')

    def parameter(self, key: str) -> Parameter:
        if key == "potential" and key not in self.parameters:
            raise BadInput("this topic takes a potential in x and y as its `family`")
        return super().parameter(key)

    @cached_property
    def atlas(self) -> Atlas:
        return atlas_of(self.family, self.domain, self.constants_for(self.family, self.domain))

    @property
    def params(self) -> dict[str, Any]:
        return super().params | {"family": self.atlas.family.name}

    def printed(self, panels: dict[str, Panel], *footer: str, without: Collection[str] = ()) -> Diagram:
        """A figure of these panels. Its footer starts by naming the family, if the axes do not."""
        return Diagram(panels).for_print(*panels, without=without, footer=[*self.atlas.footnotes, *footer])


def family_point(meaning: str, symbol: str = "") -> Array:
    """Declares a point of a `FamilyTopic`'s family. Its `setup` checks the point, or chooses one."""
    return numbers(
        None, meaning, lambda topic: topic.atlas.coordinates, lambda topic: topic.atlas.total, symbol=symbol
    )
