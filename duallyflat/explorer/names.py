"""What to call each number of a parameter that has several."""

import re

from duallyflat.explorer.setting import NumberGroup, Setting
from duallyflat.layout.plain import unicode

_NAME = r"(?:[^\W\d][₀-₉]?|[+-]{2})"
_LISTED = re.compile(rf"(?<!\S){_NAME}(?:(?:, | and ){_NAME}(?![\w+-]))+")


def part_names(setting: Setting, row: NumberGroup) -> list[str]:
    """The family's own coordinates, or else the letters that a meaning lists, as in "as μ, σ"."""
    count, topic = len(setting.numbers(row)), setting.topic
    if count == 1:
        return [""]
    meanings = [topic.parameters[row.key].meaning, *(each.meaning for each in topic.parameters.values())]
    listed = [re.split(", | and ", found) for meaning in meanings for found in _LISTED.findall(meaning)]
    if atlas := getattr(topic, "atlas", None):
        symbols = [each.strip() for each in unicode(f"${atlas.symbols}$").strip("()").split(",")]
        listed.insert(0, symbols if len(symbols) > 1 else _indexed(symbols[0], 1, count))
    counted = _indexed("p", 0, count) if setting.total(row) == 1 else [str(n + 1) for n in range(count)]
    return [name.replace("-", "−") for name in next((each for each in listed if len(each) == count), counted)]


def _indexed(letter: str, first: int, count: int) -> list[str]:
    return [f"{letter}_{first + index}" for index in range(count)]
