"""Finds each label a clear spot, in one picture or all through a sequence of them.

A label has a fixed list of slots: a form, an anchor, a direction from it, and a distance. Labels choose
in the order that the diagram lists them. Over a sequence each takes the cheapest path through its
slots, where a move costs more than a slightly worse spot, so labels do not hop.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from duallyflat.geometry import Array
from duallyflat.layout.obstacles import Obstacles
from duallyflat.layout.panels import Extent, Half, PendingLabel, PlacedPanel
from duallyflat.layout.shapes import Box, Depth, Fill, Layer, Stroke, Words
from duallyflat.layout.style import Style

LEFT_OUT = -1
Slots = dict[tuple[str, str], int]  # by panel and label

_GAPS = np.array([0.85, 1.35, 1.9, 2.7, 4.0, 5.8, 8.0, 11.0])  # from the anchor, in marker diameters
_GAP_COSTS = np.array([0, 2, 8, 12, 16, 21, 28, 36])
_FIRST_WITH_LEADER = 3
_HAS_LEADER = np.arange(len(_GAPS)) >= _FIRST_WITH_LEADER
# For each slot around one anchor: its direction, and the index of its gap.
_ANGLES, _RINGS = map(np.ravel, np.meshgrid(np.radians(np.arange(0, 360, 22.5)), np.arange(len(_GAPS))))
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=-1)
_PULLS = np.clip(1.5 * _DIRECTIONS, -1, 1)  # which point of the label faces its anchor

_PROBES = np.arange(1.0, _GAPS[-1] + 1)  # places along a leader, in marker diameters

# Costs
_CLASH, _THIN_LINE, _MOVE, _OMISSION = 1e4, 30, 400, 250
_MESH_CELL = 1.2  # so a symbol may stay between the lines of a mesh, while words move off the surface
_FORM_COSTS = (0, 10, 22)
_SHARED_ANCHOR, _BESIDE_ANOTHER, _ACROSS_ANOTHER = 35, 25, 12
_FIRMNESS, _ASIDE = 20, 0.25  # a firm label strays by one direction at most, and seldom that
_AMPLE = 12  # with so many good slots, a label does not try its other forms


@dataclass(eq=False)
class Options:
    """The cost of each of a label's slots in one picture. The last cost is that of leaving it out."""

    extent: Extent
    firm: bool
    costs: Array


Survey = dict[tuple[str, str], Options]  # of one picture, by panel and label


class Surveyor:
    """Weighs the slots in a picture. A panel that is as it was in the last one is not weighed again."""

    def __init__(self, style: Style) -> None:
        self._style = style
        self._last: dict[str, tuple[object, dict[str, Options]]] = {}

    def survey(self, picture: dict[str, PlacedPanel]) -> Survey:
        for key, placed in picture.items():
            if self._last.get(key, (None,))[0] != (inputs := _cost_inputs(placed)):
                self._last[key] = inputs, _options(placed, self._style)
        return {(key, name): each for key in picture for name, each in self._last[key][1].items()}


def choose_slots(surveys: Sequence[Survey], style: Style) -> list[Slots]:
    """For each picture, the slot of each of its labels."""
    options: dict[tuple[str, str], dict[int, Options]] = {}
    count = len(surveys)
    for index, survey in enumerate(surveys):
        for each, option in survey.items():
            options.setdefault(each, {})[index] = option

    # A firm label has the fewest slots. Inline labels are optional, so they take what is left.
    first = {each: next(iter(by_picture.values())) for each, by_picture in options.items()}
    order = sorted(options, key=lambda each: first[each].extent.inline - first[each].firm)
    slots, clashing = _in_order(order, options, count, style)
    if clashing and count == 1:  # a crowded figure may have room if these choose first
        order.sort(key=lambda each: each not in clashing)
        again, still_clashing = _in_order(order, options, count, style)
        return slots if still_clashing else again
    return slots


def _in_order(
    order: list[tuple[str, str]],
    options: dict[tuple[str, str], dict[int, Options]],
    count: int,
    style: Style,
) -> tuple[list[Slots], set[tuple[str, str]]]:
    """The slots in so many pictures if the labels choose in turn, and the labels that find no clear one."""
    chosen: list[Slots] = [{} for _ in range(count)]
    taken: dict[tuple[int, str], list[Array]] = {}
    clashing = set()
    for key, name in order:
        by_picture = dict(options[key, name])
        crowded: dict[tuple[Options, bytes], Options] = {}
        for index, option in by_picture.items():
            if boxes := taken.get((index, key)):
                case = option, np.array(boxes).tobytes()
                if case not in crowded:
                    crowded[case] = _among(option, np.array(boxes), style)
                by_picture[index] = crowded[case]
        for index, slot in _cheapest_path(by_picture).items():
            chosen[index][key, name] = slot
            if slot != LEFT_OUT:
                taken.setdefault((index, key), []).extend(_footprint(by_picture[index].extent, slot, style))
                if by_picture[index].costs[slot] >= _CLASH:
                    clashing.add((key, name))
    return chosen, clashing


def still_layers(panels: dict[str, PlacedPanel], style: Style) -> dict[str, list[Layer]]:
    """For each panel of a single picture, the layers of its marks and then those of its labels."""
    (slots,) = choose_slots([Surveyor(style).survey(panels)], style)
    layers = {key: list(placed.layers) for key, placed in panels.items()}
    for key, placed in panels.items():
        for name, label in placed.labels.items():
            layers[key] += label_layers(name, label, slots[key, name], style)
    return layers


def missing_keys(panels: dict[str, PlacedPanel], layers: dict[str, list[Layer]]) -> list[str]:
    """The keys of the labels that `still_layers` found no room for in any panel."""
    shown: dict[str, bool] = {}
    for panel, placed in panels.items():
        names = {layer.name for layer in layers[panel]}
        for name, label in placed.labels.items():
            shown[label.key] = shown.get(label.key, False) or name in names
    return [key for key, is_shown in shown.items() if key and not is_shown]


def label_layers(
    name: str, label: PendingLabel, slot: int, style: Style, opacity: float = 1.0
) -> list[Layer]:
    """The text in its slot, on a backing that hides the grid, with a leader line if it is far."""
    if slot == LEFT_OUT:
        return []
    extent = label.extent
    form, centre = _form_and_centre(extent, slot, style)
    text, backing = _placed(label.forms[form], *centre.tolist(), style)
    opacity *= label.opacity
    layers = [Layer(name, backing, opacity), Layer(name, text, opacity)]
    if (leader := _leader(extent, slot, style)) is not None:
        layers.append(Layer(name, Stroke([leader], text.role, style.lines["hair"], Depth.THIN), opacity))
    return layers


def is_struck(label: list[Layer], others: list[Layer]) -> bool:
    """Whether a main line or other text meets a label, as may happen between two planned pictures."""
    for box in (shape.box for _, shape, _ in label if isinstance(shape, Words)):
        bounds = Bbox([box[:2], box[2:]])
        for _, shape, _ in others:
            if isinstance(shape, Words) and box.meets(shape.box):
                return True
            is_near = isinstance(shape, Stroke) and shape.depth == Depth.MAIN and box.meets(shape.box)
            lines = shape.lines if isinstance(shape, Stroke) and is_near else []
            if any(Path(line).intersects_bbox(bounds, filled=False) for line in lines):
                return True
    return False


def _cost_inputs(placed: PlacedPanel) -> object:
    """All that the costs in a panel depend on. It is often the same from one picture to the next."""
    labels = [
        (name, v.forms, v.anchors.tobytes(), v.side, v.pointed, v.firm) for name, v in placed.labels.items()
    ]
    return placed.view.box, [layer.shape for layer in placed.layers], labels


def _options(placed: PlacedPanel, style: Style) -> dict[str, Options]:
    if not placed.labels:
        return {}
    box = placed.view.box
    obstacles = Obstacles(placed.layers, box, style.point / 5, mesh=placed.panel.in_space)
    return {
        name: Options(label.extent, label.firm, _costs(name, label, box, obstacles, style))
        for name, label in placed.labels.items()
    }


def _among(option: Options, boxes: Array, style: Style) -> Options:
    """The same options, with the cost of crowding the labels that are already placed."""
    label, costs = option.extent, option.costs.copy()
    for half, own in zip(label.halves, costs[:-1].reshape(len(label.halves), -1), strict=True):
        if np.isfinite(own[0]):
            own += _crowding(label, half, boxes, style)
    return replace(option, costs=costs)


@lru_cache(maxsize=128)
def _placed(text: Words, x: float, y: float, style: Style) -> tuple[Words, Fill]:
    text = replace(text, x=text.x + x, y=text.y + y)
    return text, Fill([text.box.grown(0.1 * style.point).corners()], "background", Depth.BACKING, alpha=0.85)


def _room(label: Extent, half: Half) -> Array:
    """The half size that other labels keep out of. A user's may be long enough for hinting to matter."""
    return np.array(half) * (1.05 if len(label.halves) > 1 else 1)


def _centres(label: Extent, half: Half, style: Style) -> Array:
    return label.anchors if label.inline else _around(label.anchors, _offsets(half, style))


def _around(anchors: Array, offsets: Array) -> Array:
    """Each anchor plus each offset. They are stored by columns, along which NumPy is many times quicker."""
    return np.add(anchors.T[:, :, None], offsets.T[:, None], order="C").reshape(2, -1).T


def _form_and_centre(label: Extent, slot: int, style: Style) -> tuple[int, Array]:
    form, place = divmod(slot, len(label.anchors) * len(_RINGS))
    form = min(form, len(label.halves) - 1)  # the slot may be that of the next picture
    if label.inline:
        return form, label.anchors[place]
    anchor, place = divmod(place, len(_RINGS))
    return form, label.anchors[anchor] + _offsets(label.halves[form], style)[place]


@lru_cache(maxsize=128)
def _offsets(half: Half, style: Style) -> Array:
    return _DIRECTIONS * (style.point * _GAPS[_RINGS, None]) + _PULLS * half


def _leader(label: Extent, slot: int, style: Style) -> Array | None:
    anchor, place = divmod(slot, len(_RINGS))
    if label.inline or _RINGS[place] < _FIRST_WITH_LEADER:
        return None
    ends = np.array([[0.3], [_GAPS[_RINGS[place]] - 0.15]])
    return label.anchors[anchor % len(label.anchors)] + style.point * ends * _DIRECTIONS[place]


def _costs(name: str, label: PendingLabel, box: Box, obstacles: Obstacles, style: Style) -> Array:
    """For each slot, and last for leaving the label out."""
    if not label.is_optional:
        costs = _form_costs(label, label.forms[0], box, obstacles, style)
        return np.append(costs, _THIN_LINE if label.inline else 8 * _CLASH).astype(np.float32)
    others = obstacles.other_curves(name.removesuffix(".label")) if len(label.anchors) > 1 else None
    costs = np.full((len(label.forms), len(label.anchors) * len(_RINGS)), np.inf)
    for index, form in enumerate(label.forms):
        if form not in label.forms[:index] and (costs < _FORM_COSTS[index]).sum() < _AMPLE:
            costs[index] = _FORM_COSTS[index] + _form_costs(label, form, box, obstacles, style)
            costs[index] += _ambiguity(label, form, others, style) if others else 0
    return np.append(costs, _OMISSION).astype(np.float32)


def _form_costs(label: PendingLabel, form: Words, box: Box, obstacles: Obstacles, style: Style) -> Array:
    centres, half = _centres(label.extent, form.box[2:], style), np.array(form.box[2:])
    # Hinting can make drawn text a little wider than its outline.
    reach = half * (1.05, 1) + 0.5 * style.lines["bold"]
    main, thin, *mesh = obstacles.under(centres - reach, centres + reach)
    outside = ~(box.holds(centres - half) & box.holds(centres + half))
    costs = _CLASH * ((main > 0) + 2.0 * outside)
    if label.inline:
        # The middle of the shading is farthest from its edges.
        shaded = centres[box.holds(centres)]
        off_centre = np.hypot(*(centres - shaded.mean(axis=0)).T) / box.width if len(shaded) else 0
        return costs + _CLASH * (thin > 0) + 5 * np.minimum(off_centre, 2)

    count = len(label.anchors)
    off_side = 0 if label.side is None else 3 * (1 - np.cos(_ANGLES - np.radians(label.side)))
    off_side = off_side * _FIRMNESS + 9 * _CLASH * (off_side > _ASIDE) if label.firm else off_side
    place = _GAP_COSTS[_RINGS] + off_side + 30 * (label.pointed & (_RINGS < _FIRST_WITH_LEADER))
    # A name beside two curves could belong to either, so prefer an anchor where its curve is alone.
    crowd = obstacles.under(label.anchors - style.point, label.anchors + style.point)[0]
    unseen = ~box.grown(style.tolerance).holds(label.anchors)
    anchor = 1.0 * np.arange(count) + 0.15 * np.minimum(crowd, 40) * (count > 1) + 9 * _CLASH * unseen
    tight = obstacles.under(centres - reach - 0.6 * style.point, centres + reach + 0.6 * style.point)[0]
    over_thin = _THIN_LINE * (1.6 if label.is_optional else 1) * (thin > 0)  # it has other forms to try
    costs += (anchor[:, None] + place).ravel() + over_thin + 0.04 * np.minimum(tight, 60)
    costs += np.minimum(_MESH_CELL * sum(mesh), _THIN_LINE)
    if count == 1:
        return costs
    # A leader that starts across a marker would seem to point at it.
    starts = _around(label.anchors, 0.7 * style.point * _DIRECTIONS[_RINGS == 0])
    in_the_way = obstacles.under(starts - 0.5 * style.point, starts + 0.5 * style.point)[0]
    return costs + (0.2 * in_the_way.reshape(count, 1, -1) * _HAS_LEADER[:, None]).ravel()


def _ambiguity(label: PendingLabel, form: Words, others: Obstacles, style: Style) -> Array:
    """For each slot of a curve's label, the cost of seeming to name one of the other curves."""

    def meets(centres: Array, reach: Array | float) -> Array:
        low, high = ((centres + sign * reach).reshape(-1, 2) for sign in (-1, 1))
        return (others.under(low, high)[0] > 0).reshape(centres.shape[:-1])

    anchors, has_leader = label.anchors[:, None], _RINGS >= _FIRST_WITH_LEADER
    half = form.box[2:]
    as_near = meets(anchors + _offsets(half, style), half + style.point * _GAPS[_RINGS, None])
    along = anchors[:, None] + style.point * _PROBES[:, None, None] * _DIRECTIONS[_RINGS == 0]
    crossed = np.logical_or.accumulate(meets(along, 0.4 * style.point), axis=1)
    crossed = crossed[:, np.searchsorted(_PROBES, _GAPS - 0.9)].reshape(len(anchors), -1)
    place = np.where(has_leader, _ACROSS_ANOTHER * crossed, _BESIDE_ANOTHER * (1.0 * as_near + crossed))
    return (place + _SHARED_ANCHOR * meets(anchors, 0.5 * style.point)).ravel()


def _crowding(label: Extent, form: Half, boxes: Array, style: Style) -> Array:
    """For each slot, the cost of meeting any of the boxes, of standing close, and of pointing through one."""
    centres, half = _centres(label, form, style).T, _room(label, form)[:, None]
    low, high = boxes[:, :2, None], boxes[:, 2:, None]
    apart = np.maximum(low - centres - half, centres - half - high).max(axis=1).min(axis=0)
    costs = _CLASH * (apart < 0.2 * style.point) + 4 * np.maximum(0, 1.5 - apart / style.point)
    costs += _THIN_LINE * (apart < 0.2 * style.point + 0.04 * half[0])  # hinting may close so small a gap
    if label.inline:
        return costs
    # A leader passes through the inner rings of its own direction.
    probes = _around(label.anchors, _DIRECTIONS * (style.point * _GAPS[_RINGS, None])).T
    inside = ((probes > low) & (probes < high)).all(axis=1).any(axis=0)
    crossed = np.logical_or.accumulate(inside.reshape(len(label.anchors), len(_GAPS), -1), axis=1)
    return costs + 100 * crossed.ravel()


def _footprint(label: Extent, slot: int, style: Style) -> list[Array]:
    """Boxes that other labels must avoid: the text's, and points along its leader."""
    form, centre = _form_and_centre(label, slot, style)
    room = _room(label, label.halves[form])
    boxes = [np.concatenate([centre - room, centre + room])]
    if (leader := _leader(label, slot, style)) is not None:
        boxes += [np.tile(point, 2) for point in np.linspace(leader[0], leader[1], 5)[1:-1]]
    return boxes


def _follows(by_picture: dict[int, Options], index: int) -> bool:
    """Whether a label is in this picture and the one before, with the same slots in both."""
    pair = by_picture.get(index - 1), by_picture.get(index)
    return bool(pair[0] and pair[1] and len(pair[0].costs) == len(pair[1].costs))


def _cheapest_path(by_picture: dict[int, Options]) -> dict[int, int]:
    """Viterbi's algorithm. A label may start anywhere each time that it comes back into view."""
    totals: dict[int, Array] = {}
    for index, option in by_picture.items():
        before = totals.get(index - 1) if _follows(by_picture, index) else None
        totals[index] = option.costs + (0 if before is None else np.minimum(before - before.min(), _MOVE))
    path: dict[int, int] = {}
    for index, total in reversed(totals.items()):
        slot = path[index + 1] if _follows(by_picture, index + 1) else None
        if slot is None or total[slot] > total.min() + _MOVE:
            slot = int(total.argmin())
        path[index] = LEFT_OUT if slot == len(total) - 1 else slot
    return path
