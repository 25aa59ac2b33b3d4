"""A diagram: panels of named marks, and the numbers that they show."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.core.marks import Deferred, Marks, deferred
from duallyflat.errors import unknown

Interval = tuple[float, float]
Ticks = tuple[tuple[float, str], ...]
QUOTED = re.compile(r"\\val\{(\w+)\}")


@dataclass(frozen=True)
class Axis:
    """`name` is mathematics without dollars. `ticks` are (position, text); None picks round numbers.

    On a `log` axis, the limits and all positions are logarithms to base 10.
    """

    limits: Interval
    name: str = ""
    ticks: Ticks | None = None
    shown: bool = True
    log: bool = False
    counts: bool = False  # whether ticks must be whole numbers
    numbered: bool = True  # or else it has bare ticks, and a neighbouring plot gives its numbers and name
    symbol: str = ""  # a shorter name, for when an offset or a power of ten is written after it
    decimal_sign: str = "."  # of the ticks that are picked for it


@dataclass(frozen=True)
class Panel:
    """One plot: a title, two axes and named marks. `aspect` fixes width over height where shape matters.

    A panel that `shifts`, by zooming or bending, keeps room for any axes that it may come to have.
    `presence` is the opacity of the title and the axes, and `backdrop` that of the backdrop marks.
    A `connector` is a panel of that many ems that only joins its neighbours, as arrows between two charts do.
    In print it has no number or letter, and is left out unless its neighbours share a row.
    A `spare` panel keeps its number and its data, but is printed only if the author's `panels` has it.
    """

    title: str
    x: Axis
    y: Axis
    marks: Marks  # if they are `deferred`, `refill` gives them all
    aspect: float | None = None
    shifts: bool = False
    presence: float = 1.0
    backdrop: float = 1.0
    connector: float = 0.0
    spare: bool = False
    in_space: bool = False  # whether it is a camera's view of three dimensions
    refill: Callable[[Interval, Interval], Marks] | None = None  # the marks that other limits would change
    view: Any = None  # if it shows a chart of a family, its View

    def within(self, x: Interval, y: Interval) -> "Panel":
        """The same panel in other limits."""
        if (x, y) == (self.x.limits, self.y.limits):
            return self
        marks, refill = self.marks, self.refill
        if refill:
            marks = deferred(partial(refill, x, y)) if isinstance(marks, Deferred) else marks | refill(x, y)
        view = self.view and self.view.within(x, y)
        return replace(self, x=replace(self.x, limits=x), y=replace(self.y, limits=y), marks=marks, view=view)

    def faded(self, opacity: float) -> "Panel":
        """With a fainter title, axes and backdrop."""
        return replace(self, presence=opacity * self.presence, backdrop=opacity * self.backdrop)

    def has_axes_of(self, other: "Panel") -> bool:
        """Whether the two show the same coordinates, so that the limits of one mean the same in the other."""
        return all((a.name, a.shown) == (b.name, b.shown) for a, b in ((self.x, other.x), (self.y, other.y)))


@dataclass(frozen=True)
class Diagram:
    """`readouts` are typeset numbers, which any text can quote as `\\val{name}`."""

    panels: dict[str, Panel]
    readouts: Mapping[str, str] = field(default_factory=dict)
    footer: tuple[str, ...] = ()

    @property
    def numbered(self) -> list[str]:
        """The keys of the panels that have a number, which are all but the connectors."""
        return [key for key, panel in self.panels.items() if not panel.connector]

    def quote(self, text: str) -> str:
        """The text with its readouts filled in."""

        def value(match: re.Match[str]) -> str:
            if match[1] not in self.readouts:
                raise unknown("readout", match[1], self.readouts)
            return self.readouts[match[1]]

        return QUOTED.sub(value, text)

    def for_print(
        self, *panels: str, without: Collection[str] = (), footer: Collection[str] = ()
    ) -> "Diagram":
        """The named panels less some marks, above a footer of short statements."""

        def printed(marks: Marks) -> Marks:
            return {n: m for n, m in marks.items() if not any(g in without for g in groups(n))}

        def trimmed(panel: Panel) -> Panel:
            whole = panel.refill
            refill = None if whole is None else lambda x, y: printed(whole(x, y))
            return replace(panel, marks=printed(panel.marks), shifts=False, refill=refill)

        kept = {name: trimmed(self.panels[name]) for name in panels}
        return Diagram(kept, self.readouts, tuple(self.quote(text) for text in footer))


class Multiples(NamedTuple):
    """The diagrams of one figure, with a title for each. With no titles, it is an ordinary figure of one."""

    diagrams: Sequence[Diagram]
    titles: Sequence[str] = ()
    columns: int = 0  # if they make a grid of two parameters


@lru_cache(maxsize=1024)
def groups(name: str) -> list[str]:
    """The names that address a mark, narrowest first: "e.label" is also part of "e"."""
    parts = name.split(".")
    return [".".join(parts[:count]) for count in range(len(parts), 0, -1)]


def aliases(name: str) -> set[str]:
    """The names by which `without` leaves a mark out: its groups, and each word of its name."""
    return {*groups(name), *name.split(".")}


def within(group: str, marks: Marks) -> Marks:
    """The marks, renamed as members of a group."""
    return {f"{group}.{name}": mark for name, mark in marks.items()}


def framing(*values: ArrayLike, margin: float = 0.12, least: float = 0.0) -> Interval:
    """Limits that hold all the values with a margin, at least `least` apart."""
    flat = np.concatenate([np.ravel(value) for value in values])
    low, high = float(flat.min()), float(flat.max())
    # Any narrower, and rounding errors would be drawn as if they were geometry.
    width = max(high - low, least, 1e-11 * max(abs(low), abs(high)), 1e-300)
    middle, half = low + (high - low) / 2, width * (0.5 + margin)
    return middle - half, middle + half


def at_aspect(x: Interval, y: Interval, aspect: float) -> tuple[Interval, Interval]:
    """Widen one of the two intervals until their lengths have the ratio `aspect`."""
    width = max(x[1] - x[0], (y[1] - y[0]) * aspect)
    return framing(x, margin=0, least=width), framing(y, margin=0, least=width / aspect)
