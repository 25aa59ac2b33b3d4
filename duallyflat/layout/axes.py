"""A panel's decorations: ticks, axis names and title, and the room that they need."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.core.decimals import with_decimal_sign
from duallyflat.diagrams.core.diagram import Axis, Panel, Ticks
from duallyflat.diagrams.core.formatting import brief, round_step
from duallyflat.diagrams.core.notation.terms import is_compound, parsed
from duallyflat.layout.shapes import Box, Depth, PageShape, Stroke, Viewport, Words, words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import ASCENT, DESCENT, typeset
from duallyflat.layout.wrapping import balanced

_LONGEST_TICK = 5  # characters; longer numbers move a power of ten or an offset into the axis name
_WIDEST_TICK = 2.6  # ems
_LINE = ASCENT + DESCENT
TICK_LENGTH, TICK_PAD = 0.3, 0.2  # ems of the tick numbers


class Scale(NamedTuple):
    name: str
    ticks: tuple[tuple[float, str], ...]


def scale_of(axis: Axis, most: int) -> Scale:
    """Between two and `most` ticks at round numbers, and the axis name with any offset or power of ten."""
    if not axis.shown:
        return Scale("", ())
    low, high = axis.limits
    if axis.ticks is not None:
        slack = 1e-3 * (high - low)
        ticks = tuple(tick for tick in axis.ticks if low - slack <= tick[0] <= high + slack)
        return Scale(axis.name and f"${axis.name}$", ticks)
    if axis.log:
        return Scale(axis.name and f"${axis.name}$", _signed(_log_ticks(low, high, most), axis))
    step = round_step((high - low) / 2)
    finer = round_step(step * 0.9)
    if len(_multiples(low, high, finer)) <= most:
        step = finer
    if axis.counts and step < 1 and _multiples(low, high, 1):
        step = 1
    counts = _multiples(low, high, step)
    if len(counts) > most:
        counts = [count for count in counts if count % 2 == 0]

    power = math.floor(math.log10(step) + 1e-9)
    roundest = max(counts, key=lambda count: math.gcd(count, 10**15))
    for origin, unit in ((0, 0), (0, power), (roundest, 0), (roundest, power)):
        decimals = max(0, unit - power)
        texts = [f"{(count - origin) * (step / 10.0**unit):z.{decimals}f}" for count in counts]
        if max(map(len, texts)) <= _LONGEST_TICK:
            break
    name = _rescaled(axis, origin * step, unit) if origin or unit else axis.name
    ticks = tuple((count * step, rf"$\num{{{text}}}$") for count, text in zip(counts, texts, strict=True))
    return Scale(name and f"${name}$", _signed(ticks, axis))


def _signed(ticks: Ticks, axis: Axis) -> Ticks:
    return tuple((at, with_decimal_sign(text, axis.decimal_sign)) for at, text in ticks)


def _rescaled(axis: Axis, offset: float, power: int) -> str:
    """What the ticks then measure. With no name, it says what to do to them to get the true values."""
    name, amount = axis.symbol or axis.name, with_decimal_sign(brief(abs(offset), 13), axis.decimal_sign)
    if not name:
        factor = rf"{{\times}}10^{{{power}}}" if power else ""
        return f"{factor} {'+' if offset > 0 else '-'} {amount}" if offset else factor
    if offset:
        name += f" {'-' if offset > 0 else '+'} {amount}"
    return (f"({name})" if is_compound(parsed(name)) else name) + rf"\,/\,10^{{{power}}}" if power else name


def _log_ticks(low: float, high: float, most: int) -> tuple[tuple[float, str], ...]:
    """At powers of ten, or at round numbers where those are too few."""
    if high - low > 2:
        step = max(1, int(round_step((high - low) / 2)))
        powers = [count * step for count in _multiples(low, high, step)]
        kept = powers if len(powers) <= most else [power for power in powers if power % (2 * step) == 0]
        return tuple((power, f"$10^{{{power}}}$") for power in kept)
    if high - low > 1:
        values = [digit * 10.0**power for power in _multiples(low - 1, high, 1) for digit in (1, 3)]
    else:
        spacing = round_step((10**high - 10**low) / 2)
        values = [count * spacing for count in _multiples(10**low, 10**high, spacing)]
    return tuple(
        (at, f"${brief(value, 12)}$") for value in values if low <= (at := math.log10(value)) <= high
    )


def _x_scale(axis: Axis, length: float, style: Style) -> Scale:
    """The most ticks whose numbers stand clear of each other along the x axis."""
    for most in (5, 4, 3):
        scale = scale_of(axis, most)
        places = np.array([value for value, _ in scale.ticks]) * length / (axis.limits[1] - axis.limits[0])
        widest = max((typeset(text, style.face).width for _, text in scale.ticks), default=0)
        if (step := np.diff(places).min(initial=np.inf)) > (widest + 1.2) * style.tick:
            break
    # On a very short axis, even three numbers may touch.
    return scale if axis.ticks or step > widest * style.tick else Scale(scale.name, scale.ticks[::2])


def _as_shown(scale: Scale, axis: Axis) -> Scale:
    return scale if axis.numbered else Scale("", tuple((value, "") for value, _ in scale.ticks))


def is_plain(axis: Axis) -> bool:
    """Whether its numbers need no offset or power of ten in its name."""
    return all(scale_of(axis, most).name == f"${axis.name}$" for most in (3, 4, 5))


def _multiples(low: float, high: float, step: float) -> list[int]:
    return list(range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1))


@dataclass(frozen=True, eq=False)
class Decorations:
    x: Scale
    y: Scale
    x_name: Words | None
    y_name: Words | None
    title: Words | None
    shapes: list[PageShape]


@lru_cache(maxsize=32)
def decorations(
    title: str, x: Axis, y: Axis, box: Box, title_baseline: float, title_room: float, style: Style
) -> Decorations:
    view = Viewport(x.limits, y.limits, box)
    x_scale = _x_scale(x, box.width, style)
    y_scale = scale_of(y, min(5, max(3, int(box.height / (2.4 * style.tick)))))
    length, clear = TICK_LENGTH * style.tick, (TICK_LENGTH + TICK_PAD) * style.tick
    lines = [
        [box[:2], end] for axis, end in ((x, (box.right, box.bottom)), (y, (box.left, box.top))) if axis.shown
    ]
    if x_scale.ticks and y_scale.ticks:
        first = view.to_page((x_scale.ticks[0][0], y_scale.ticks[0][0])) - box[:2]
        if first[0] < 1.2 * style.tick and first[1] < 0.4 * style.tick:  # the two would meet at the corner
            y_scale = y_scale._replace(ticks=y_scale.ticks[1:])
    x_scale, y_scale = _as_shown(x_scale, x), _as_shown(y_scale, y)
    below, beside = [], []
    for value, text in x_scale.ticks:
        at = view.to_page((value, y.limits[0]))[0]
        lines.append([(at, box.bottom), (at, box.bottom - length)])
        below.append(words(text, (at, box.bottom - clear), style, style.tick, "muted", align=(0.5, 1)))
    for value, text in y_scale.ticks:
        at = view.to_page((x.limits[0], value))[1]
        lines.append([(box.left, at), (box.left - length, at)])
        beside.append(words(text, (box.left - clear, at), style, style.tick, "muted", align=(1, 0.5)))

    x_name = y_name = heading = None
    centre, middle = box.centre
    if x_scale.name:
        top = box.bottom - clear - (_LINE + 0.15) * style.tick
        x_name = _name(x_scale.name, (centre, top), style, (0.5, 1), 1.2 * box.width)
    if y_scale.name:
        right = min([box.left - clear, *(text.box.left for text in beside)]) - 0.3 * style.label
        turned = typeset(y_scale.name, style.face).width > 1.4
        align = (0.5, 0) if turned else (1, 0.5)
        y_name = _name(y_scale.name, (right, middle), style, align, 1.2 * box.height, turned)
    if title:
        heading = _name(
            title, (centre, title_baseline), style, (0.5, None), max(box.width, title_room) + style.label
        )

    shapes: list[PageShape] = [
        Stroke([np.array(line) for line in lines], "muted", style.lines["thin"], Depth.THIN)
    ]
    shapes += [text for text in (*below, *beside, x_name, y_name, heading) if text and text.text]
    return Decorations(x_scale, y_scale, x_name, y_name, heading, shapes)


def _name(
    text: str,
    at: tuple[float, float],
    style: Style,
    align: tuple[float, float | None],
    room: float,
    turned: bool = False,
) -> Words:
    """A title or an axis name. If shrinking cannot fit it, two lines of the smallest type fill its gutter."""
    size, (x, y) = style.label, at
    if typeset(text, style.face).width * style.smallest > 1.1 * room:
        text, size = balanced(text, style.face, 2), style.smallest
        if "\n" in text and not turned:  # the second line needs room below
            y += size * (0.6 if align[1] is None else 0.25)
    return words(text, (x, y), style, size, align=align, room=room, turned=turned)


def title_heights(title: str, style: Style) -> tuple[float, float]:
    """How far above the plot a title's baseline is, and its top. A tall formula gets more room."""
    block = typeset(title, style.face)
    baseline = max(0.7, 0.25 - block.bottom)
    return baseline * style.label, (baseline + max(1.0, block.top + 0.1)) * style.label


def gutters(panel: Panel, style: Style) -> Box:
    """The room needed on each side of a panel."""
    return _gutters(panel.title, panel.x, panel.y, panel.shifts, style)


@lru_cache(maxsize=32)
def _gutters(title: str, x: Axis, y: Axis, shifts: bool, style: Style) -> Box:
    clear = (TICK_LENGTH + TICK_PAD) * style.tick
    has_x, has_y = (axis.shown or shifts for axis in (x, y))
    overhang = 0.52 * _WIDEST_TICK * style.tick if has_x else clear
    left = overhang
    if has_y and y.numbered:
        widest, named = _WIDEST_TICK, True
        if not shifts:
            scales = [scale_of(y, most) for most in (3, 4, 5)]
            widest = max((typeset(text, style.face).width for s in scales for _, text in s.ticks), default=0)
            named = any(scale.name for scale in scales)
        left = clear + (widest + TICK_PAD) * style.tick + named * 1.7 * style.label
    bottom = clear + x.numbered * (has_x * _LINE * style.tick + bool(x.name or shifts) * 1.5 * style.label)
    return Box(left, bottom, overhang, title_heights(title, style)[1] if title else clear)
