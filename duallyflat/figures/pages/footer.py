"""Flows short statements into centred lines: a figure's footer, or the notes under one of its panels."""

import re
from collections.abc import Iterable
from dataclasses import replace

from duallyflat.diagrams.core.markup import tokens
from duallyflat.layout.shapes import Words, words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import typeset
from duallyflat.layout.wrapping import wrapped

_ABOVE, _BETWEEN_LINES, _BETWEEN_STATEMENTS = 0.4, 0.3, 1.6  # ems

# The spaces at which a statement may be cut, best first, and whether to cut if smaller type would save it.
_BREAKS = (
    (r"(?<=[,;])\\ ", True),
    (r"(?<=\$[,;]) ", True),
    (r"(?<=[\])]) (?== )", True),
    (r" (?== )", False),
    (r"(?<=[\])]) (?=\+ )", False),
)


def flowed(
    texts: Iterable[str], room: float, size: float, style: Style, *, stacked: bool = False
) -> list[Words]:
    """The statements in lines at most `room` long, which hang from the origin. `stacked` ones share none."""
    gap, room = _BETWEEN_STATEMENTS * size, room / style.overrun
    lines: list[list[Words]] = []
    for text in (part for whole in texts for part in _broken(whole, room, size, style)):
        statement = words(text, (0, 0), style, size, align=(0, None), room=room)
        if (
            not lines
            or stacked
            or sum(each.box.width + gap for each in lines[-1]) + statement.box.width > room
        ):
            lines.append([])
        lines[-1].append(statement)

    placed, top = [], -_ABOVE * size
    for line in lines:
        left = (gap - sum(each.box.width + gap for each in line)) / 2
        baseline = top - max(each.box.top for each in line)
        for statement in line:
            placed.append(replace(statement, x=left, y=baseline))
            left += statement.box.width + gap
        top = baseline + min(each.box.bottom for each in line) - _BETWEEN_LINES * size
    return placed


def depth(statements: Iterable[Words]) -> float:
    """How far they hang."""
    return -min((each.box.bottom for each in statements), default=0)


def moved(statements: Iterable[Words], x: float, y: float) -> list[Words]:
    return [replace(each, x=each.x + x, y=each.y + y) for each in statements]


def clauses(text: str) -> list[str]:
    r"""A statement that is one formula, as the statements that it lists with `,\ ` or `;\ `."""
    if not re.fullmatch(r"\$[^$]*\$", text):
        return [text]
    for match in re.finditer(r"[,;]\\ ", text):
        if _closed(text[: match.start()], "{}", "()", "[]"):
            return [text[: match.start()] + "$", *clauses("$" + text[match.end() :])]
    return [text]


def _broken(text: str, room: float, size: float, style: Style) -> list[str]:
    """A statement in parts that fit, cut at the clause nearest its middle, or else between words."""
    ems = typeset(text, style.face).width
    if ems * size <= room:
        return [text]
    for pattern, is_eager in _BREAKS:
        if not is_eager and ems * style.smallest <= room:
            return [text]
        if outside := [match for match in re.finditer(pattern, text) if _closed(text[: match.start()], "{}")]:
            cut = min(outside, key=lambda match: abs(match.start() - len(text) / 2))
            first, second = text[: cut.start()], text[cut.end() :]
            if [*tokens(first + " ")][-1].is_math:
                first, second = f"{first}$", "$" + "{}" * second.startswith(("=", "+")) + second
            return [*_broken(first, room, size, style), *_broken(second, room, size, style)]
    return wrapped(text, style.face, room / size)


def _closed(text: str, *brackets: str) -> bool:
    sources = [token.source for token in tokens(text)]
    is_paired = sources.count(r"\left") == sources.count(r"\right")
    return is_paired and all(text.count(pair[0]) == text.count(pair[1]) for pair in brackets)
