"""Gives each mark of a Plot its name and its look."""

import re
from collections.abc import Hashable
from typing import Any, TypedDict, get_args

from duallyflat.diagrams.components.views import ChartDisplay
from duallyflat.diagrams.core.marks import Dash, Shape, Weight
from duallyflat.diagrams.core.markup import from_user, with_backslashes
from duallyflat.diagrams.core.notation.substitution import verbatim
from duallyflat.diagrams.core.themes import SERIES, Role
from duallyflat.diagrams.plot import arguments
from duallyflat.diagrams.plot.arguments import one_of
from duallyflat.diagrams.plot.objects.items import DASHES, Styling
from duallyflat.errors import BadInput, unknown

MOST_MARKS = 2000
_SHAPES: tuple[Shape, ...] = ("circle", "square", "triangle", "diamond")


class Options(TypedDict, total=False):
    """What every mark takes, besides a `label`."""

    name: str
    role: Role
    dash: Dash
    shape: Shape
    weight: Weight
    side: float | str  # where its label prefers to lie: a word, or degrees anticlockwise from the right
    leader: bool  # whether a line points from a curve's label to the curve
    only: str  # the one chart that shows it
    crop: bool  # whether a view may cut it off, where holding all of it would dwarf the rest


class Naming:
    charts: dict[str, ChartDisplay]
    _prefix = ""  # of the marks that are given no name
    _is_verbatim = False  # whether new text is an author's, which their notation must leave alone

    def __init__(self) -> None:
        self.steps: dict[str, str] = {}  # each mark's name and kind, in the order of the calls
        self._series: dict[Hashable, int] = {}

    def _style(
        self, kind: str, label: Any, options: Options, role: Role | None = None, weight: Weight = "main"
    ) -> Styling:
        """The last thing that may refuse a call, so that one which fails leaves no trace."""
        style = self._styled(self._name(kind, options), label, options, role, weight)
        self.steps[style.name] = kind
        return style

    def _name(self, kind: str, options: Options) -> str:
        """The given name, or else the kind: path, path2, path3 and so on."""
        for key in options.keys() - Options.__annotations__:
            raise unknown(f"keyword for {kind}", key, ["label", *Options.__annotations__])
        if len(self.steps) >= MOST_MARKS:
            raise BadInput(
                f"a Plot holds at most {MOST_MARKS} marks; give many points to one call of `points`"
            )
        count = 1 + (0 if self._prefix else list(self.steps.values()).count(kind))
        while (usual := self._prefix + kind + str(count) * (count > 1)) in self.steps:
            count += 1
        name = options.get("name", usual)
        if not isinstance(name, str) or not re.fullmatch(r"[^\s,.]+(\.[^\s,.]+)*", name):
            raise BadInput(f"{name!r:.40} cannot name a mark; use one word, and put the rest in its label")
        if name in self.steps:
            raise BadInput(f"another mark is called {name!r}; give each its own name")
        return name

    def _styled(
        self, name: str, label: Any, options: Options, role: Role | None, weight: Weight = "main"
    ) -> Styling:
        """With no role, it is the next of a series. Marks with one label look alike in every panel."""
        text, dash, shape = markup(label), options.get("dash"), options.get("shape")
        if not (role := options.get("role", role)):
            index = self._series.setdefault(text or name, len(self._series))
            role = SERIES[index % len(SERIES)]
            dash, shape = dash or DASHES[index % len(DASHES)], shape or _SHAPES[index % len(_SHAPES)]
        return Styling(
            name,
            self._kept(text),
            one_of("role", role, get_args(Role)),
            dash and one_of("dash", dash, get_args(Dash)),
            one_of("shape", shape or "circle", get_args(Shape)),
            one_of("weight", options.get("weight", weight), get_args(Weight)),
            arguments.direction(options.get("side")),
            options.get("leader", False),
            one_of("chart", options["only"], (*self.charts,)) if "only" in options else "",
            options.get("crop", False),
        )

    def _markup(self, text: Any) -> str:
        return self._kept(markup(text))

    def _kept(self, text: str) -> str:
        return verbatim(text) if self._is_verbatim else text


def markup(text: Any) -> str:
    return "" if text is None else from_user(with_backslashes(str(text)))
