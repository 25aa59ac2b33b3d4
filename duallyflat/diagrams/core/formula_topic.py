"""Makes the named constants of a typed formula into parameters of its topic."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, cast

from duallyflat.diagrams.core.formatting import written
from duallyflat.diagrams.core.parameters import Parameter, number
from duallyflat.diagrams.core.topic import Topic
from duallyflat.errors import BadInput, blame
from duallyflat.geometry.catalog import constants_of
from duallyflat.geometry.formulas import to_latex

_CONSTANT = cast(Parameter, number(None, "a constant of the formula"))


class FormulaTopic(Topic):
    """A topic with a `formula` parameter and its `domain`. Each instance adds the constants of its own."""

    constants: dict[str, float]  # apart from the attributes, so they may have any names

    @classmethod
    def constants_in(cls, given: Mapping[str, object]) -> dict[str, str]:
        """The names of the constants, each with the key of its formula."""

        def typed(key: str) -> Any:
            return cls.parameters[key].value(given.get(key))

        found: dict[str, str] = {}
        for key in (key for key, each in cls.parameters.items() if each.kind == "formula"):
            with blame(key):
                found |= dict.fromkeys(constants_of(typed(key), typed("domain")), key)
        return found

    def constants_for(self, formula: object, domain: str | None = None) -> dict[str, float]:
        """The values of one formula's constants, where a topic has several formulas."""
        names = constants_of(formula, domain)
        return {name: value for name, value in self.constants.items() if name in names}

    def _declare(self) -> Mapping[str, Parameter]:
        names, self.constants = self.constants_in(self.given), {}
        # A scene takes a pose to be the parameter of the same name.
        for name in (name for name in names if name in self.parameters or name in self.poses()):
            raise BadInput(f"{names[name]}: this topic has its own {name}; give the constant another name")
        return {**self.parameters, **dict.fromkeys(names, _CONSTANT)}

    def _take(self, key: str, parameter: Parameter, given: object) -> None:
        if parameter is not _CONSTANT:
            super()._take(key, parameter, given)
        elif given is not None:
            self.constants[key] = cast(float, parameter.read(given))

    @property
    def params(self) -> dict[str, Any]:
        return super().params | dict(sorted(self.constants.items()))


def as_formula(value: object, topic: Topic) -> str | None:
    """A parameter's value as mathematics, if it is a formula and not a name or other words."""
    if isinstance(value, str) and not re.fullmatch(r"[A-Za-z_-]+", value):
        from duallyflat.geometry.formulas import formula, parser

        with suppress(BadInput):
            tree = parser.syntax_tree(value)
            if topic.params.keys() >= set(formula.constants_in(tree)):
                return f"${to_latex.latex(tree, {})}$"
    return None


def stated_constants(constants: Mapping[str, float]) -> tuple[str, ...]:
    """For a footer, since a formula shows only their letters."""
    return tuple(f"${to_latex.symbol(name)} = {written(value)}$" for name, value in sorted(constants.items()))
