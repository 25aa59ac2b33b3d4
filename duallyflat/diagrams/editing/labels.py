"""Gives a panel the author's labels, title and axis names, and keeps its labels by their marks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from duallyflat.diagrams.components.views import FLAT_PLANE, View
from duallyflat.diagrams.core.diagram import Interval, Panel
from duallyflat.diagrams.core.marks import (
    NAMED,
    Corner,
    Curve,
    Forbidden,
    Grid,
    Label,
    Mark,
    Marks,
    Pen,
    Point,
    Polyline,
    ProjectedLines,
    Region,
)
from duallyflat.diagrams.core.markup import as_mathematics, from_user
from duallyflat.diagrams.plot.objects.items import MIDWAY, Styling, label_along, size_for, subdivided
from duallyflat.geometry import Array

Labels = Mapping[str, Any]  # by "NAME.text" or "NAME.side"

_SAMPLES = 400  # along a line, to find the part of it that is in view


def titled(panel: Panel, names: Sequence[str], labels: Labels) -> Panel:
    for name in names:
        if (title := labels.get(f"{name}.title.text")) is not None:
            panel = replace(panel, title=from_user(title))
        for axis in "xy":
            if (text := labels.get(f"{name}.{axis}.text")) is not None:
                named: Any = replace(getattr(panel, axis), name=as_mathematics(from_user(text)), symbol="")
                panel = replace(panel, **{axis: named})
    return panel


def targets(marks: Marks) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each label that the marks have or could have, and what it may be called: "P.label" is also "P"."""
    for name, mark in marks.items():
        if isinstance(mark, Label | Forbidden):
            yield name, (name.removesuffix(".label"), name)
        elif f"{name}.label" not in marks and isinstance(mark, Pen | Point | Region | Corner):
            yield f"{name}.label", (name, f"{name}.label")


def relabelled(
    marks: Marks, x: Interval, y: Interval, names: Sequence[str], labels: Labels, printed: Marks
) -> Marks:
    """`names` are the panel's, and `printed` has the marks of all the figure's panels."""
    view, changed = View(FLAT_PLANE, x, y), dict(marks)
    for name, spellings in targets(marks):
        anywhere, here = _given(labels, [""], spellings), _given(labels, [f"{n}." for n in names], spellings)
        given, old, usual = anywhere | here, marks.get(name), printed.get(name)
        # A scene may give a mark another meaning, as when an m-geodesic becomes an e-geodesic.
        if (
            isinstance(old, Label)
            and isinstance(usual, Label)
            and old.role != usual.role
            and given.get("text")
        ):
            del given["text"]
        if not given:
            continue
        text = from_user(given.get("text", ""))
        if isinstance(old, Forbidden):
            changed[name] = replace(old, text=text) if "text" in given else old
            continue
        owner = marks.get(name.removesuffix(".label"))
        # A label that the topic puts in only some panels stays in those.
        label = old or (text and owner and ("text" in here or not usual) and _new_label(owner, text, view))
        if not isinstance(label, Label) or given.get("text") == "":
            changed.pop(name, None)
            continue
        size = size_for(text) if text and label.size == "name" else label.size
        label = replace(label, text=text or label.text, size=size)
        label = replace(label, side=given["side"], firm=True) if "side" in given else label
        changed[name] = _yielding(label, owner)
    return changed


def followed(marks: Marks, x: Interval, y: Interval) -> Marks:
    """In limits that the topic did not choose, a line's label goes to a part of it that is in view."""
    view, changed = View(FLAT_PLANE, x, y), dict(marks)
    for name, label in marks.items():
        if isinstance(label, Label):
            owner, anchors = marks.get(name.removesuffix(".label")), np.reshape(label.anchors, (-1, 2))
            is_lost = isinstance(owner, Pen) and not (shown := view.shows(anchors)).all()
            if owner and is_lost and (new := _new_label(owner, label.text, view)):
                anchors = np.where(shown[:, None], anchors, np.resize(new.anchors, anchors.shape))
            # The key of a label that is out of view would name what cannot be seen.
            label = _yielding(replace(label, anchors=anchors), owner)
            changed[name] = label if view.shows(anchors).any() else replace(label, key="")
    return changed


def _given(labels: Labels, prefixes: Sequence[str], spellings: Sequence[str]) -> dict[str, Any]:
    keys = ((f"{p}{name}.{part}", part) for p in prefixes for name in spellings for part in ("text", "side"))
    return {part: labels[key] for key, part in keys if key in labels}


def _yielding(label: Label, owner: Mark | None) -> Label:
    """Nobody has checked that it has room, so it may give way to a key in the footer."""
    return replace(label, optional=True, key=key_for(label, owner))


def key_for(label: Label, owner: Mark | None) -> str:
    if isinstance(owner, Point):
        look = owner.shape + "s" * (np.size(owner.at) > 2)
    elif isinstance(owner, Pen):
        look = f"{owner.pattern} line"
    else:
        look = "shaded" if isinstance(owner, Region) else ""
    return rf"\{label.role}{{{look}: {NAMED}}}" if look else ""


@np.errstate(all="ignore")
def _new_label(mark: Mark, text: str, view: View) -> Label | None:
    """It has the same number of anchors in every frame, unless the mark is out of view."""
    if isinstance(mark, Region):
        return _new_label(mark.outline, text, view)
    if isinstance(mark, Point | Corner):
        spots = np.reshape(mark.at, (-1, 2))
        spots, role = spots[view.shows(spots)], mark.role if isinstance(mark, Point) else "ink"
        count = 1 if np.ndim(mark.at) == 1 else len(MIDWAY)
        return Label(text, np.resize(spots, (count, 2)), role, size=size_for(text)) if len(spots) else None
    if not isinstance(mark, Pen) or not (lines := _lines(mark)):
        return None
    gap = np.full((1, 2), np.nan)
    line = np.vstack([part for each in lines for part in (each, gap)])
    label = label_along(line, view, Styling("", text, mark.role, None, "circle", mark.weight)).get("label")
    return replace(label, backdrop=mark.backdrop) if isinstance(label, Label) else None


def _lines(mark: Pen) -> list[Array]:
    def finer(values: Array) -> Array:
        return subdivided(values, 1 + _SAMPLES // len(values))

    if isinstance(mark, Curve):
        return [mark.trace(finer(mark.knots))]
    if isinstance(mark, Grid):
        knots = finer(mark.knots)
        return [mark.trace(knots, np.full(len(knots), level)) for level in mark.levels]
    lines = (
        mark.lines if isinstance(mark, Polyline) else mark.seen if isinstance(mark, ProjectedLines) else []
    )
    return [finer(line) for line in lines if len(line)]
