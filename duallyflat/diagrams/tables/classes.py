"""The three classes that a triangle shows of any number of outcomes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.atlases.categorical import CategoricalAtlas, named_atlas
from duallyflat.diagrams.core.markup import literal
from duallyflat.diagrams.tables.table import index_of
from duallyflat.errors import BadInput
from duallyflat.geometry import Array

REST = "rest"
_LONGEST = 20  # letters of a name at a corner


class Classes(NamedTuple):
    """Each of the three `groups` merges some outcomes. Any other outcome is left out."""

    groups: Sequence[Sequence[int]]
    outcomes: Sequence[str]  # the names of all

    @property
    def merges(self) -> bool:
        return any(len(group) > 1 for group in self.groups)

    @property
    def omits(self) -> bool:
        return sum(map(len, self.groups)) < len(self.outcomes)

    def shown(self, points: Array) -> Array:
        """NaN for a point that gives the three no probability."""
        sums = np.stack([points[..., group].sum(axis=-1) for group in self.groups], axis=-1)
        with np.errstate(invalid="ignore"):
            return sums / sums.sum(axis=-1, keepdims=True)

    @property
    def names(self) -> list[str]:
        return [literal(self._name(group)) for group in self.groups]

    def _name(self, group: Sequence[int]) -> str:
        names = [self.outcomes[index] for index in group]
        name = "class " * names[0].isdecimal() + " + ".join(names)
        if len(group) > 1 and (len(name) > _LONGEST or len(group) > 3):
            return (
                f"{len(group)} others" if group is self.groups[-1] else f"{len(group)} with {names[0][:12]}"
            )
        return name if len(name) <= _LONGEST else f"{name[: _LONGEST - 1]}…"

    @property
    def summary(self) -> str:
        """For the title of a panel."""
        count = len(self.outcomes)
        if self.omits:
            return f"{sum(map(len, self.groups))} of {count} classes, rescaled"
        return f"{count} classes merged to 3" * self.merges

    @property
    def atlas(self) -> CategoricalAtlas:
        is_plain = [*self.outcomes] == ["0", "1", "2"] and [*self.groups] == [[0], [1], [2]]
        if is_plain:
            return named_atlas()
        first, second, third = self.names
        noun = f"a distribution on {first}, {second} and {third}"
        return named_atlas(
            (first, second, third), noun + f" ({self.summary})" * bool(self.summary), self.summary
        )


def likeliest(mean: Array, merged: bool) -> list[list[int]]:
    """The three likeliest outcomes, or if they are `merged`, two of them and all the rest."""
    order = np.argsort(-mean, kind="stable").tolist()
    if merged and len(order) > 3:
        return [*([index] for index in sorted(order[:2])), sorted(order[2:])]
    return [[index] for index in sorted(order[:3])]


def chosen(typed: Sequence[str], outcomes: Sequence[str]) -> list[list[int]]:
    """From three of: an outcome, some that are joined by +, and `rest`."""
    if len(typed) != 3:
        raise BadInput(f'a triangle has 3, not {len(typed)}; write them as in "cat, dog+wolf, {REST}"')
    parts = [[each] if each in outcomes else [] if each == REST else each.split("+") for each in typed]
    groups = [[index_of("outcome", name.strip(), outcomes) for name in names] for names in parts]
    named = [index for group in groups for index in group]
    groups = [group or sorted(set(range(len(outcomes))) - set(named)) for group in groups]
    used = [index for group in groups for index in group]
    if len(set(used)) < len(used) or not all(groups):
        raise BadInput("each must have some outcome, and no outcome may be in two of them")
    return groups
