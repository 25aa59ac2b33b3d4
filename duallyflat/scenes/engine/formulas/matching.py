"""Finds the terms that two formulas share, in order and in whole runs."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, groupby, pairwise

from duallyflat.scenes.engine.formulas.terms import SetTerm, gap, ink

Pair = tuple[int, int]  # a term's place in the old formula and in the new

# Two formulas are related if they share this much of the lighter one, or one run as weighty as KL[P:Q].
_SHARE, _TELLING = 0.4, 4


def matched(old: Sequence[SetTerm], new: Sequence[SetTerm]) -> list[Pair]:
    """None at all, if the two have no more in common than any two formulas might."""
    runs = [(run, weight) for run in _runs(old, new) if (weight := _weight(old[i] for i, _ in run)) > 1]
    weights = [weight for _, weight in runs]
    if max(weights, default=0) < _TELLING and sum(weights) < _SHARE * min(_weight(old), _weight(new)):
        return []
    ours, theirs = _lines(old), _lines(new)  # on its way to another line, a term would cross the rest
    pairs = [(i, j) for run, _ in runs for i, j in run if ours[i] == theirs[j]]
    while torn := [pair for pair in pairs if _is_torn(pair, pairs, old, new)]:
        pairs = [pair for pair in pairs if pair not in torn]
    return pairs


def _lines(terms: Sequence[SetTerm]) -> list[int]:
    """The line that each is on."""
    return [0, *accumulate(int(a.words.y - b.words.y > a.words.size) for a, b in pairwise(terms))]


def _runs(old: Sequence[SetTerm], new: Sequence[SetTerm]) -> Iterator[list[Pair]]:
    """A run goes on past terms that are replaced one for one, as when KL[P:Q] becomes KL[Q:P]."""
    (ours, our_starts), (theirs, their_starts) = _units(old), _units(new)
    level = []
    for _, *ends in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        here, there = range(*(our_starts[n] for n in ends[:2])), range(*(their_starts[n] for n in ends[2:]))
        level.append([*zip(here, there, strict=True)] if len(here) == len(there) else [])
    for _, parts in groupby(level, bool):
        yield [(i, j) for part in parts for i, j in part if old[i].key == new[j].key]


def _units(terms: Sequence[SetTerm]) -> tuple[list[object], list[int]]:
    """What difflib compares, and the term that each starts at, or the last ends at.

    A symbol and its arguments are one unit. Each is repeated by its weight, so the longest run says most.
    """
    cuts, opened = set(range(len(terms) + 1)), None
    for index, term in enumerate(terms):
        if term.name in ("(", "["):
            opened = index - 1 if index and terms[index - 1].weight else None
        elif term.name in (")", "]") and opened is not None:
            cuts -= set(range(opened + 1, index + 1))
            opened = None
    units = [
        ((count, *(term.key for term in terms[start:stop])), start)
        for start, stop in pairwise(sorted(cuts))
        for count in range(1 + 2 * sum(term.weight for term in terms[start:stop]))
    ]
    return [unit for unit, _ in units], [*(start for _, start in units), len(terms)]


def _weight(terms: Iterable[SetTerm]) -> int:
    """A term says twice as much in a colour, which gives it a meaning."""
    return sum(term.weight * (1 + (term.role != "ink")) for term in terms)


def _is_torn(pair: Pair, pairs: list[Pair], old: Sequence[SetTerm], new: Sequence[SetTerm]) -> bool:
    """Whether it leans over a neighbour that does not go with it."""
    i, j = pair
    return any(
        0 <= index + step < len(terms) and gap(ink(terms[index].words), ink(terms[index + step].words)) < 0
        for step in (-1, 1)
        if (i + step, j + step) not in pairs
        for terms, index in ((old, i), (new, j))
    )
