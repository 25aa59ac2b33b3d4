"""A control for each parameter, and what moving a slider does."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from duallyflat.diagrams.core.formatting import round_step
from duallyflat.diagrams.core.parameters import for_topic
from duallyflat.explorer.state import NumberGroup, State, rounded
from duallyflat.explorer.text_runs import caption_runs, meaning_runs

_WIDEST = 1000  # if the range is wider, a slider covers only the part near the present value
_BISECTIONS = 10


def fields(state: State) -> list[dict[str, Any]]:
    return [
        {"key": key, "meaning": meaning_runs(each.formula_meaning or each.meaning), **each.accepts()}
        for key, each in state.topic.parameters.items()
    ]


def sliders(state: State) -> list[dict[str, Any]]:
    return [
        _slider(state, group, column) | {"name": caption_runs(f"${name}$") if name else []}
        for group in state.groups()
        for column, name in enumerate(_components(state, group))
    ]


def _components(state: State, group: NumberGroup) -> Sequence[str]:
    """The declared names of a group's numbers. Without them, several numbers are counted from 1."""
    topic, count = state.topic, len(state.numbers(group))
    names = for_topic(topic, topic.parameters[group.key].components)
    if len(names) == count:
        return names
    return [str(index + 1) for index in range(count)] if count > 1 else [""]


def _slider(state: State, group: NumberGroup, column: int) -> dict[str, Any]:
    parameter = state.topic.parameters[group.key]
    (low, high), whole = parameter.limits or (-math.inf, math.inf), parameter.kind == "integer"
    if high - low > _WIDEST:
        near_low, near_high = _nearby(state, group, column)
        if parameter.from_zero and state.numbers(group)[column] >= 0:
            near_low = 0
        low, high = max(low, near_low), min(high, near_high + 20 * whole)
    step = 1 if whole else 10.0 ** math.floor(math.log10((high - low) / 80))
    return {
        **group._asdict(),
        "column": column,
        "low": float(f"{math.ceil(low / step - 1e-9) * step:.12g}"),
        "high": float(f"{math.floor(high / step + 1e-9) * step:.12g}"),
        "step": step,
        "limited": parameter.limits is not None,
    }


def _nearby(state: State, group: NumberGroup, column: int) -> tuple[float, float]:
    """A range with round ends about a number, shortened where the topic refuses an end."""
    numbers, total = state.numbers(group), state.total(group)
    if total == 1:
        return 0, 1
    reach = round_step(5 * (np.abs(numbers).max() or 1))
    if total == 0:
        return -reach, reach

    def is_accepted(number: float) -> bool:
        return state.moved({group: np.where(np.arange(len(numbers)) == column, number, numbers)}).accepted()

    def end(sign: int) -> float:
        ends = [sign * share * reach for share in (1, 0.4, 0.2) if share * reach >= sign * numbers[column]]
        return next(filter(is_accepted, ends), sign * reach if sign * numbers[column] >= 0 else 0)

    return end(-1), end(1)


def after_sliding(start: State, group: NumberGroup, column: int, value: float, step: float) -> State:
    """One number set to `value`, or as near to it as the topic allows."""
    numbers, total = start.numbers(group), start.total(group)
    others = np.arange(len(numbers)) != column

    def at(number: float) -> State:
        moved = np.where(others, numbers, rounded(np.array(number), step, None))
        if total is not None:
            # The other numbers restore the total: probabilities in proportion, and changes equally.
            shares = numbers[others] if total else np.ones(others.sum())
            rest = moved[others] + (total - moved.sum()) * shares / shares.sum()
            moved[others] = rounded(rest, step / 10, None)
            moved = rounded(moved, step / 10, total)
        return start.moved({group: moved})

    if at(value).drawable():
        return at(value)
    best, inside, outside = start, float(numbers[column]), value
    for _ in range(_BISECTIONS):
        middle = (inside + outside) / 2
        if at(middle).drawable():
            best, inside = at(middle), middle
        else:
            outside = middle
    return best
