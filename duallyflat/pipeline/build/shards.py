"""Shares a build out among machines that do not communicate."""

import heapq
import re
from typing import NamedTuple

from duallyflat.errors import BadInput
from duallyflat.pipeline.spec.outputs import Output


class Shard(NamedTuple):
    number: int  # from 1
    total: int

    def share(self, outputs: list[Output]) -> set[str]:
        """The names that fall to this shard: each, heaviest first, goes to the one with least so far."""
        jobs: dict[str, list[Output]] = {}
        for output in outputs:
            # The files of one lecture stay together, since they are made of the same chapters.
            jobs.setdefault(output.asset if output.parts else output.name, []).append(output)
        weights = {name: max(output.weight for output in job) for name, job in jobs.items()}
        loads = [(0.0, number) for number in range(1, min(self.total, len(jobs)) + 1)]
        names = set()
        for name in sorted(jobs, key=lambda name: (-weights[name], name)):
            load, number = loads[0]
            heapq.heapreplace(loads, (load + weights[name], number))
            if number == self.number:
                names |= {output.name for output in jobs[name]}
        return names


def checked_shard(text: str) -> Shard:
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise BadInput(f"--shard: expected I/N with I from 1 to N, as in 2/4, not {text!r:.40}")
    return Shard(int(found[1]), int(found[2]))
