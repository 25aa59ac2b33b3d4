"""What is said of a Plot's marks: in a scene's captions, in a figure's caption, and in its key."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.core.diagram import groups
from duallyflat.diagrams.core.formatting import brief, written, written_point
from duallyflat.diagrams.core.marks import NAMED, Pen
from duallyflat.diagrams.core.markup import atoms
from duallyflat.diagrams.plot.graphs import Graphs
from duallyflat.diagrams.plot.objects.curves import Ball, Cells, GeodesicItem, Traced
from duallyflat.diagrams.plot.objects.fields import ChartGrid, Contours
from duallyflat.diagrams.plot.objects.items import Item, Styling, is_symbol
from duallyflat.diagrams.plot.objects.points import Iterates, Marker, Scatter, Text
from duallyflat.diagrams.plot.objects.tangents import Angle, Ellipses
from duallyflat.diagrams.plot.plot import Plot

_MOST_NAMES, _MOST_LETTERS = 4, 56  # of the labels in one sentence of a scene
_FLAT_CHARTS = {"e": r"\e{natural parameters}", "m": r"\m{expectation parameters}"}
LINES = ("path", "geodesic", "line", "bisector", "curve", "cells", "graph")
_LOOKS = {"ball": "shaded", "ellipse": "shaded", "region": "shaded", "field": "arrows", "graph_bar": "bar"}


class Subject(NamedTuple):
    """What a call of the Plot added, or one class of it. A portrait has no `source`."""

    step: str
    kind: str
    style: Styling
    source: Item | Graphs | None

    @property
    def likeness(self) -> Hashable:
        """Subjects that are alike in this can share a sentence."""
        match self.source:
            case GeodesicItem(kind=kind) | Traced(kind=kind):
                return self.kind, kind
            case Ball(ball=shape) | Cells(voronoi=shape):
                return self.kind, shape.kind
            case Angle(is_right=is_right):
                return self.kind, is_right
            case ChartGrid() | Contours() | Graphs():
                return self.kind, self.source
        return self.kind

    @property
    def look(self) -> str:
        """How to tell it in print. It names no colour, since themes change them."""
        if isinstance(self.source, Scatter | Marker) or self.kind == "graph_point":
            return self.style.shape + "s" * isinstance(self.source, Scatter)
        if self.kind in LINES:
            return f"{Pen(**self.style.pen).pattern} line"
        return _LOOKS.get(self.kind, self.kind)

    @property
    def key(self) -> str:
        """What a footer says in place of its label."""
        if isinstance(self.source, Marker | Text):
            return f"{NAMED} is at ${written_point(self.source.at, 3)}$"
        return rf"\{self.style.role}{{{self.look}: {NAMED}}}"


def subjects(plot: Plot) -> list[Subject]:
    """In the order of the calls."""
    found: list[tuple[Styling, Item | Graphs | None]] = [(item.style, item) for item in plot.items.values()]
    found += [(each.style, graphs) for graphs in plot.graphs.values() for each in graphs.series]
    found += [(style, None) for style, _ in plot.portrayed or ()]
    by_step: dict[str, list[Subject]] = {step: [] for step in plot.steps}
    for style, source in found:
        step = next(name for name in groups(style.name) if name in by_step)
        by_step[step].append(Subject(step, plot.steps[step], style, source))
    return [subject for each in by_step.values() for subject in each]


def by_likeness(some: Iterable[Subject]) -> list[list[Subject]]:
    found: dict[Hashable, list[Subject]] = {}
    for subject in some:
        found.setdefault(subject.likeness, []).append(subject)
    return list(found.values())


def figure_caption(plot: Plot, told: Iterable[Subject], titles: Sequence[str]) -> str:
    """What the charts with these titles show. Points and text speak for themselves."""
    runs = by_likeness(each for each in told if each.kind not in ("point", "text"))
    sentences = (sentence(plot, alike, in_print=True) for alike in runs)
    if not titles:
        return " ".join(sentences)
    charts = f"chart{'s' * (len(titles) > 1)} of {_joined([f'the {title}' for title in titles])}"
    return " ".join([f"Each point is {plot.atlas.noun}, drawn in the {charts}.", *sentences])


def sentence(plot: Plot, alike: Sequence[Subject], *, in_print: bool = False) -> str:
    """What some subjects of one likeness are. In print, it also says how each line looks."""
    text = _clause(plot, _Names(alike, in_print))
    return f"{text[0].upper()}{text[1:]}."


class _Names(NamedTuple):
    """The ways to refer to some subjects."""

    alike: Sequence[Subject]
    in_print: bool

    def listed(self, *, quoted: bool = False) -> str:
        """Their labels, unless one has none or they are too much to read."""
        labels = [each.style.label for each in self.alike]
        room = 4 if self.in_print else 1
        if not all(labels) or len(labels) > room * _MOST_NAMES:
            return ""
        if sum(1 for label in labels for _ in atoms(label)) > room * _MOST_LETTERS:
            return ""
        names = []
        for each, label in zip(self.alike, labels, strict=True):
            name = label if each.style.role in ("ink", "muted") else rf"\{each.style.role}{{{label}}}"
            names.append((f"“{name}”" if quoted and not is_symbol(label) else name) + self._looks([each]))
        return _joined(names)

    def the(self, noun: str) -> str:
        """A subject for a verb in the singular."""
        is_one = len(self.alike) == 1
        if names := not (is_one and noun in self.alike[0].style.label) and self.listed(quoted=True):
            return f"the {noun} {names}" if is_one else f"each of the {noun}s {names}"
        return f"{'the' if is_one else 'each'} {noun}{self._looks(self.alike)}"

    def _looks(self, some: Sequence[Subject]) -> str:
        looks = {each.look for each in some if each.kind in (*LINES, "points")}
        return f" ({looks.pop().removesuffix(' line')})" if self.in_print and len(looks) == 1 else ""


def _clause(plot: Plot, names: _Names) -> str:
    (first, *others), atlas = names.alike, plot.atlas
    sources, listed = [each.source for each in names.alike], names.listed()
    match first.source:
        case Marker() | Traced() if first.kind == "bisector":
            return f"{names.the('bisector')} marks where the divergences to two points are equal"
        case Marker() if first.step != next(step for step, kind in plot.steps.items() if kind == "point"):
            if quoted := names.listed(quoted=True):
                return f"now add the point{'s' * bool(others)} {quoted}"
            return f"now add {len(sources)} more points" if others else "now add another point"
        case Marker() | Text():
            return f"{names.the('point')} is {atlas.noun}"
        case Scatter():
            count = sum(len(each.points) for each in sources if isinstance(each, Scatter))
            if others:
                parts = "clusters" if first.kind == "clusters" else "classes"
                return f"the {count} points fall into {len(sources)} {parts}" + (listed and f": {listed}")
            return f"{names.the('cloud')} has {count} point{'s' * (count != 1)}"
        case Iterates(points=points) if not others:
            steps = f"{max(0, len(points) - 1)} step{'s' * (len(points) != 2)}"
            return (
                f"the path follows {listed} for {steps}" if listed else f"{names.the('path')} takes {steps}"
            )
        case Iterates():
            return f"the paths compare {listed}" if listed else f"there are {len(sources)} paths to compare"
        case GeodesicItem(kind="fisher-rao"):
            return f"{names.the('Fisher–Rao geodesic')} is the shortest way between its ends"
        case GeodesicItem(kind=kind):
            return f"{names.the(f'{kind}-geodesic')} is straight in the {_FLAT_CHARTS[kind]}"
        case Traced(kind=kind) if kind:
            return f"{names.the('subfamily' if not others else 'line')} is flat in the {_FLAT_CHARTS[kind]}"
        case Traced():
            return f"{names.the('curve')} runs through the family"
        case Ball(ball=ball):
            measure = "Fisher–Rao distance" if ball.kind == "fisher-rao" else "divergence"
            radii = _amount(float(each.ball.radius) for each in sources if isinstance(each, Ball))
            inside = f"the points within a {measure} of {radii}"
            if names.in_print and ball.kind != "fisher-rao":
                order = atlas.divergence(*("xc" if ball.kind == "m" else "cx"))
                inside = f"the points $x$ with ${order}$ up to {radii}, where $c$ is its centre"
            return f"{names.the('ball')} holds {inside}"
        case Cells(voronoi=voronoi):
            order = atlas.divergence(*("xc" if voronoi.kind == "m" else "cx"))
            return f"each cell holds the points $x$ whose ${order}$ is least for its site $c$"
        case Ellipses(centres=centres):
            noun = "ellipse" if plot.family.dim == 2 else "bar"
            radii = _amount(each.radius for each in sources if isinstance(each, Ellipses))
            subject = names.the(noun) if len(centres) == 1 else f"each {noun}"
            return f"{subject} shows all steps of Fisher length {radii}"
        case Angle(is_right=True):
            return f"{names.the('corner')} is a right angle in the Fisher metric"
        case Angle():
            return f"{names.the('angle')} is measured in the Fisher metric"
        case Contours() if plot.family.dim == 1:
            return f"the height of the curve shows {listed or 'the function'} at each point"
        case Contours(levels=levels):
            clause = f"the contours show {listed or 'the levels of the function'}"
            if names.in_print and levels is not None and len(levels):
                clause += f", at {_joined([f'${brief(level, 6)}$' for level in levels])}"
            return clause
        case ChartGrid(chart=chart):
            return f"the grid follows the {atlas.display(chart).title}"
        case Graphs() if first.kind == "graph_point":
            return f"{names.the('point')} is marked on the graph"
        case Graphs() if first.kind == "graph_bar":
            return f"{names.the('bar')} measures a height on the graph"
        case Graphs(x_name=x, y_name=y):
            axes = f"{y} against {x}" if x and y else y
            if axes:
                return f"the graph shows {axes}" + (f" for {listed}" if listed else "")
            return f"the graph {'compares' if others else 'shows'} {listed}" if listed else "here is a graph"
        case None:
            return f"beside the chart is the {atlas.subject} of {'each' if others else 'a'} point"
    if first.kind == "field":
        return f"the small arrows show {listed or 'a tangent vector at each point'}"
    if first.kind == "region":
        return f"{names.the('region')} is shaded"
    return f"{names.the('arrow')} is a tangent vector"


def _amount(values: Iterable[float]) -> str:
    """One number, a choice of a few, or a range."""
    texts = [f"${written(value)}$" for value in np.unique(list(values))]
    return _joined(texts, "or") if len(texts) <= _MOST_NAMES else f"{texts[0]} to {texts[-1]}"


def _joined(words: Sequence[str], conjunction: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last
