"""A control for each parameter, and what moving a slider does."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from duallyflat.diagrams.core.catalog import topic_class
from duallyflat.diagrams.core.formatting import round_step
from duallyflat.diagrams.core.parameters import for_topic
from duallyflat.explorer.setting import NumberGroup, Setting, rounded
from duallyflat.explorer.wording import caption_runs, meaning_runs

_WIDEST = 1000  # a slider covers only the near part of a longer range
_HALVINGS = 10


def fields(name: str) -> list[dict[str, Any]]:
    return [
        {"key": key, "meaning": meaning_runs(each.formula_meaning or each.meaning), **each.accepts()}
        for key, each in topic_class(name).parameters.items()
    ]


def sliders(setting: Setting) -> list[dict[str, Any]]:
    return [
        _slider(setting, row, column) | {"name": caption_runs(f"${name}$") if name else []}
        for row in setting.rows()
        for column, name in enumerate(_components(setting, row))
    ]


def _components(setting: Setting, row: NumberGroup) -> Sequence[str]:
    """The declared names of a row's numbers. Without them, several numbers are counted from 1."""
    topic, count = setting.topic, len(setting.numbers(row))
    names = for_topic(topic, topic.parameters[row.key].components)
    if len(names) == count:
        return names
    return [str(index + 1) for index in range(count)] if count > 1 else [""]


def _slider(setting: Setting, row: NumberGroup, column: int) -> dict[str, Any]:
    parameter = setting.topic.parameters[row.key]
    (low, high), whole = parameter.limits or (-math.inf, math.inf), parameter.kind == "integer"
    if high - low > _WIDEST:
        near_low, near_high = _nearby(setting, row, column)
        low, high = max(low, near_low), min(high, near_high + 20 * whole)
    step = 1 if whole else 10.0 ** math.floor(math.log10((high - low) / 80))
    return {
        **row._asdict(),
        "column": column,
        "low": float(f"{math.ceil(low / step - 1e-9) * step:.12g}"),
        "high": float(f"{math.floor(high / step + 1e-9) * step:.12g}"),
        "step": step,
        "limited": parameter.limits is not None,
    }


def _nearby(setting: Setting, row: NumberGroup, column: int) -> tuple[float, float]:
    """A round range about a number, cut short where the topic refuses it."""
    numbers, total = setting.numbers(row), setting.total(row)
    if total == 1:
        return 0, 1
    reach = round_step(5 * (np.abs(numbers).max() or 1))
    if total == 0:
        return -reach, reach

    def takes(number: float) -> bool:
        return setting.moved({row: np.where(np.arange(len(numbers)) == column, number, numbers)}).accepted()

    def end(sign: int) -> float:
        ends = [sign * share * reach for share in (1, 0.4, 0.2) if share * reach >= sign * numbers[column]]
        return next(filter(takes, ends), sign * reach if sign * numbers[column] >= 0 else 0)

    return end(-1), end(1)


def slid(start: Setting, row: NumberGroup, column: int, value: float, step: float) -> Setting:
    """One number set to `value`, or as near to it as the topic allows."""
    numbers, total = start.numbers(row), start.total(row)
    others = np.arange(len(numbers)) != column

    def at(number: float) -> Setting:
        moved = np.where(others, numbers, rounded(np.array(number), step, None))
        if total is not None:
            # Other probabilities keep their proportions, and other changes give way equally.
            shares = numbers[others] if total else np.ones(others.sum())
            rest = moved[others] + (total - moved.sum()) * shares / shares.sum()
            moved[others] = rounded(rest, step / 10, None)
            moved = rounded(moved, step / 10, total)
        return start.moved({row: moved})

    if at(value).drawable():
        return at(value)
    best, inside, outside = start, float(numbers[column]), value
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        if at(middle).drawable():
            best, inside = at(middle), middle
        else:
            outside = middle
    return best
