"""Quicker forms of the Manim methods that a scene's own code waits on most, with the same results to the bit.

Each gives way to Manim's in any case that it does not cover, and if a method that it stands in for has been
overridden.
"""

import copy
from collections.abc import Callable
from functools import wraps
from types import FunctionType, NoneType
from typing import Any

import numpy as np
from manim import Axes, CoordinateSystem, ManimColor, Mobject, NumberLine, NumberPlane, VMobject
from manim.constants import CapStyleType, LineJointType
from svgelements import Path as SvgPath

from duallyflat.figures.patching import patched

_Method = Callable[..., Any]
_SHORTCUTS: list[tuple[type, _Method, tuple[str, ...]]] = []

# Copies share these, as they never change. A glyph keeps the SVG path that it was read from, which is large.
_SHARED = {NoneType, bool, int, float, str, np.float64, FunctionType, type}
_SHARED |= {CapStyleType, LineJointType, ManimColor, SvgPath}
_STYLE = ("fill_rgbas", "stroke_rgbas", "background_stroke_rgbas", "stroke_width", "background_stroke_width")
_STYLE_AND_SHEEN = (*_STYLE, "sheen_direction", "sheen_factor")


def take_shortcuts(put: Callable[[type, str, _Method], object] = setattr) -> None:
    """For the rest of the process."""
    for owner, shortcut, skipped in _SHORTCUTS:
        put(owner, shortcut.__name__, _guarded(owner, shortcut, skipped))


def _guarded(owner: type, shortcut: _Method, skipped: tuple[str, ...]) -> _Method:
    stock, usual = getattr(owner, shortcut.__name__), [(name, getattr(owner, name)) for name in skipped]

    @wraps(stock)
    def method(self: Any, *arguments: Any, **options: Any) -> Any:
        for name, function in usual:
            if getattr(getattr(self, name), "__func__", None) is not function:
                return stock(self, *arguments, **options)
        return shortcut(stock, self, *arguments, **options)

    return method


def _method_of(owner: type, skips: str = "") -> Callable[[_Method], None]:
    """A shortcut takes Manim's method first, and then that method's arguments."""
    return lambda shortcut: _SHORTCUTS.append((owner, shortcut, tuple(skips.split())))


@_method_of(Mobject)
def __deepcopy__(stock: _Method, self: Any, memo: dict[int, Any]) -> Any:
    twin = memo[number := id(self)] = self.__new__(type(self))
    for name, value in vars(self).items():
        setattr(twin, name, value if type(value) in _SHARED else _copied(value, memo))
    twin.original_id = str(number)
    return twin


def _copied(value: Any, memo: dict[int, Any]) -> Any:
    kind = type(value)
    if not (kind is list or (kind is np.ndarray and not value.dtype.hasobject)):
        return copy.deepcopy(value, memo)
    if (found := memo.get(number := id(value))) is None:
        found = memo[number] = [] if kind is list else value.copy("K")
        memo[-number] = value  # so that no other object takes its number
        if kind is list:
            found += [each if type(each) in _SHARED else _copied(each, memo) for each in value]
    return found


@_method_of(Mobject, skips="get_extremum_along_dim")
def get_critical_point(stock: _Method, self: Any, direction: Any) -> Any:
    points = np.asarray(self.get_points_defining_boundary())
    if not len(points) or points.dtype != float or self.dim != 3:
        return stock(self, direction)
    columns = np.ascontiguousarray(points.T)
    lows, highs = columns.min(axis=1).tolist(), columns.max(axis=1).tolist()
    sides = ((direction[axis], lows[axis], highs[axis]) for axis in range(3))
    return np.array([low if way < 0 else (low + high) / 2 if way == 0 else high for way, low, high in sides])


@_method_of(VMobject)
def get_points_defining_boundary(stock: _Method, self: Any) -> Any:
    family = self.get_family()
    if not all(map(_has_usual_anchors, family)) or not any(len(each.points) for each in family):
        return stock(self)
    return np.concatenate([each.points for each in family]).reshape(-1, 4, 3)[:, ::3].reshape(-1, 3)


_ANCHORS = VMobject.get_anchors, VMobject.get_start_anchors, VMobject.get_end_anchors


def _has_usual_anchors(mobject: Any) -> bool:
    kind, points = type(mobject), mobject.points
    return (
        isinstance(mobject, VMobject)
        and (kind.get_anchors, kind.get_start_anchors, kind.get_end_anchors) == _ANCHORS
        and mobject.n_points_per_cubic_curve == 4
        and not len(points) % 4
        and points.shape[1:] == (3,)
    )


@_method_of(Mobject)
def reduce_across_dimension(stock: _Method, self: Any, reduce_func: _Method, dim: int) -> Any:
    if self.submobjects or not len(self.points) or reduce_func not in (min, max) or dim not in (0, 1, 2):
        return stock(self, reduce_func, dim)
    return self.points.dtype.type(reduce_func(self.points[:, dim].tolist()))


@_method_of(VMobject)
def consider_points_equals(stock: _Method, self: Any, p0: Any, p1: Any) -> bool:
    if type(p0) is type(p1) is np.ndarray and p0.shape == p1.shape == (3,) and p0.dtype == p1.dtype == float:
        (x, y, z), (u, v, w), near = p0.tolist(), p1.tolist(), self.tolerance_for_point_equality
        if abs(u) + abs(v) + abs(w) < np.inf:
            return all(abs(a - b) <= near + 1e-5 * abs(b) for a, b in ((x, u), (y, v), (z, w)))
    return stock(self, p0, p1)


@_method_of(VMobject)
def interpolate_color(stock: _Method, self: Any, mobject1: Any, mobject2: Any, alpha: float) -> Any:
    """`become` asks only for the end, which Manim finds after it has interpolated."""
    if alpha != 1:
        return stock(self, mobject1, mobject2, alpha)
    for name in _STYLE_AND_SHEEN:
        value = getattr(mobject2, name)
        setattr(self, name, value.copy() if isinstance(value, np.ndarray) else value)
    return self


@_method_of(NumberLine)
def has_tip(stock: _Method, self: Any) -> bool:
    """Every point on axes asks, and Manim finds a missing attribute by way of an exception."""
    return ("tip" in vars(self) or hasattr(type(self), "tip")) and stock(self)


@_method_of(NumberLine)
def has_start_tip(stock: _Method, self: Any) -> bool:
    return ("start_tip" in vars(self) or hasattr(type(self), "start_tip")) and stock(self)


@_method_of(CoordinateSystem, skips="p2c")
def get_area(stock: _Method, self: Any, graph: Any, x_range: Any = None, *rest: Any, **options: Any) -> Any:
    """Manim asks of each point in turn whether it is in the range. Only those at its ends need that."""
    if rest or "bounded_graph" in options or not _is_cartesian(self) or not len(graph.points):
        return stock(self, graph, x_range, *rest, **options)
    ends, places = (graph.t_min, graph.t_max) if x_range is None else x_range, self.p2c(graph.points)
    is_clear = ~np.isclose(places[:, :1], ends, rtol=1e-6, atol=1e-6).any(axis=1)
    known = dict(zip(map(np.ndarray.tobytes, graph.points[is_clear]), places[is_clear].tolist(), strict=True))
    with patched(self, "p2c", lambda point: known.get(point.tobytes()) or self.point_to_coords(point)):
        return stock(self, graph, x_range, **options)


def _is_cartesian(system: Any) -> bool:
    """Whether it is Manim's Axes or NumberPlane, which take many points at once."""
    return type(system) in (Axes, NumberPlane) and "point_to_coords" not in vars(system)
