"""Brings an overlay's marks into a script that knows nothing of them."""

from collections.abc import Mapping, Sequence

from duallyflat.scenes.engine.telling import OwnBeat
from duallyflat.scenes.engine.timeline import after, mark_value
from duallyflat.scenes.moves import draw


def with_overlay(beats: Sequence[OwnBeat], overlaid: Mapping[str, set[str]]) -> list[OwnBeat]:
    """`overlaid` gives for each mark those beside it in the figure. It is drawn once most of those are."""
    ends, due = [each.end for each in beats], dict[int, list[str]]()
    for name, others in overlaid.items():
        if not any(mark_value(end, "opacity", name) for end in ends):
            counts = [sum(mark_value(end, "opacity", other) > 0 for other in others) for end in ends]
            due.setdefault(counts.index(max(counts)), []).append(name)
    found, shown = [], list[str]()
    for index, (start, beat, origin) in enumerate(beats):
        moves = (*beat.moves, draw(*due[index])) if index in due else beat.moves
        found.append(OwnBeat(after(start, [draw(*shown)]), beat._replace(moves=moves), origin))
        shown += due.get(index, [])
    return found
