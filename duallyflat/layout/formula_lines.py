"""Breaks a formula into lines where a reader would pause, and sets them so that they hold still."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from duallyflat.diagrams.core.markup import Token, tokens
from duallyflat.layout.fonts import Typeface
from duallyflat.layout.typeset import Block, typeset

RELATIONS = ("=", "<", ">", r"\le", r"\leq", r"\ge", r"\geq", r"\approx", r"\propto", r"\succeq")
_QUADS = (r"\quad", r"\qquad")
_BLANKS = (*_QUADS, " ", r"\ ", r"\,", r"\;")
_GROUPS = {"{": 1, "}": -1, r"\left": 1, r"\right": -1}
_BRACKETS = dict.fromkeys(("(", "[", r"\{"), 1) | dict.fromkeys((")", "]", r"\}"), -1)
_PREFIXES = ("^", "_", r"\right", r"\not")  # the next token belongs to these
# What a break is worth, as a share of the type's size: at a quad, between words, before a relation or a sign.
_QUAD, _SPACE, _RELATION, _SIGN = 0.92, 0.86, 0.84, 0.65
_IN_A_PHRASE = 0.8  # the others are worth this much less where quads have divided the formula
_MOST_LINES = 4


class Form(NamedTuple):
    """For each line, in ems: the most width that it takes, and how far its baseline is below the first."""

    widths: tuple[float, ...]
    drops: tuple[float, ...]


def broken(
    text: str, width: Callable[[str], float], size: Callable[[float, float], float], leading: float
) -> str:
    """`size` gives the type's size for a width and a last drop. A break must gain enough of it."""
    whole = width(text)
    if size(whole, 0) >= _QUAD * size(1, 0):
        return text
    parts = list(tokens(text))
    places = dict(_places(parts))
    if _QUAD in places.values():
        places = {place: worth * (1 if worth == _QUAD else _IN_A_PHRASE) for place, worth in places.items()}
    options = [(size(whole, 0), [text])]
    for least in sorted({*places.values()}, reverse=True):
        if max(score for score, _ in options) >= least * size(1, 0):
            break
        ends = [0, *(place for place, worth in places.items() if worth >= least), len(parts)]
        lengths = [width(_markup(parts[start:stop], is_trimmed=False)) for start, stop in pairwise(ends)]
        for count in range(2, _MOST_LINES + 1):
            cuts = [ends[index] for index in _evenly(lengths, count)]
            lines = [line for start, stop in pairwise(cuts) if (line := _markup(parts[start:stop]))]
            lines = lines or [text]
            options.append((least * size(max(map(width, lines)), leading * (len(lines) - 1)), lines))
    return "\n".join(max(options, key=lambda option: option[0])[1])


def form_of(texts: Iterable[str], face: Typeface, leading: float) -> Form:
    """The room for any of these texts, which have the same number of lines."""
    lines = list(zip(*([typeset(line, face) for line in text.split("\n")] for text in texts), strict=True))
    steps = (
        max(leading, max(each.top for each in lower) - min(each.bottom for each in upper))
        for upper, lower in pairwise(lines)
    )
    return Form(tuple(max(each.width for each in line) for line in lines), (0, *accumulate(steps)))


def stacked(text: str, form: Form, face: Typeface) -> Block:
    """Each line starts where the widest that it can be would, if that were centred."""
    blocks = [typeset(line, face) for line in text.split("\n")]
    if len(blocks) == 1:
        return blocks[0]
    runs = tuple(
        run._replace(x=run.x + (max(form.widths) - width) / 2, y=run.y - drop)
        for block, width, drop in zip(blocks, *form, strict=True)
        for run in block.runs
    )
    return Block(runs, max(form.widths), blocks[-1].bottom - form.drops[-1], blocks[0].top)


def _places(parts: Sequence[Token]) -> Iterator[tuple[int, float]]:
    """The tokens that a line may start with, and what each such break is worth. None is in a group."""
    groups, brackets, last = 0, 0, ""
    for index, (kind, source, is_math, _) in enumerate(parts):
        if kind == "symbol" and is_math:
            if not (groups or brackets or last in _PREFIXES):
                if source in _QUADS:
                    yield index, _QUAD
                elif source in (*RELATIONS, "+", "-") and last not in RELATIONS:
                    yield index, _RELATION if source in RELATIONS else _SIGN
            groups, brackets = groups + _GROUPS.get(source, 0), max(0, brackets + _BRACKETS.get(source, 0))
        elif source == " ":
            yield index, _SPACE
        last = last if source in _BLANKS else source


def _evenly(lengths: Sequence[float], count: int) -> list[int]:
    """Where to cut these lengths into at most so many runs, so that the longest is shortest; and the ends."""

    def filled(room: float) -> list[int]:
        cuts, used = [0], 0.0
        for index, length in enumerate(lengths):
            if used and used + length > room:
                cuts, used = [*cuts, index], 0
            used += length
        return [*cuts, len(lengths)]

    low, high = max(lengths), sum(lengths) + 1
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (low, middle) if len(filled(middle)) <= count + 1 else (middle, high)
    return filled(high)


def _markup(parts: Sequence[Token], *, is_trimmed: bool = True) -> str:
    """Tokens as text that stands alone, with the colours and the dollars that they are inside."""
    solid = [
        index
        for index, part in enumerate(parts)
        if part.kind in ("symbol", "number") and not (is_trimmed and part.source in _BLANKS)
    ]
    if not solid:
        return ""
    first, last = parts[solid[0]], parts[solid[-1]]
    opening = "".join(f"\\{role}{{" for role in first.roles) + "$" * first.is_math
    inside = "".join(part.source for part in parts[solid[0] : solid[-1] + 1])
    return opening + inside + "$" * last.is_math + "}" * len(last.roles)
