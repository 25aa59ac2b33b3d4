"""Shares among processes the slow part of placing a film's labels, and keeps it in the cache.

That part is the survey of each keyframe, which depends only on its picture. So new words need none, and a new
move needs only its own.
"""

import hashlib
import marshal
from collections import deque
from collections.abc import Iterator
from functools import cache as memoized
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from duallyflat.diagrams.core.table_paths import table_paths
from duallyflat.layout.labels import Options, Slots, Survey, choose_slots
from duallyflat.layout.panels import Extent
from duallyflat.pipeline.dependencies import cache, program
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.spec.tasks import Task
from duallyflat.scenes.engine.film import Film
from duallyflat.scenes.engine.timeline import Shot
from duallyflat.scenes.moves import State

_MOST_KEYFRAMES = 12  # that a process claims at once
_CANONICAL = 2  # the last version of marshal that writes equal values alike


def shared_slots(task: Task, film: Film, common: str, *, is_cached: bool) -> list[Slots]:
    """The film's own `slots`. `common` stands for what all its pictures depend on."""
    common, order = short_digest(common), list[Path]()
    batches: dict[Path, list[State]] = {}
    found: dict[Path, list[Survey]] = {}
    new: dict[str, Path] = {}
    for shot, states in _batches(film):
        name = short_digest(repr([common, *map(film.survey_recipe, states)]))
        order.append(file := task.scratch / f"{name}.survey")
        visits = film.visit(shot, states)
        if file not in batches and task.claim(name):
            surveys, draft = map(film.survey, visits), file.with_suffix(".draft")
            # The user's code can alter ours as it runs, which no recipe shows, so the cache goes by a sample.
            sample = [*islice(surveys, bool(task.output.code_files))]
            key = (
                hashlib.sha256(marshal.dumps([*map(_plain, sample)], _CANONICAL)).hexdigest()[:20] + file.name
            )
            is_worth_keeping = is_cached and len(sample) < len(states)
            if not (is_worth_keeping and cache.fetch(key, draft)):
                found[file] = [*sample, *surveys]
                draft.write_bytes(marshal.dumps([*map(_plain, found[file])]))
                new |= {key: file} if is_worth_keeping else {}
            draft.rename(file)
        batches[file] = states
        deque(visits, 0)
    if new and not program.was_saved_since(task.started, *table_paths(film.topic.params).values()):
        for key, file in new.items():
            cache.keep(key, file)
    for file, states in batches.items():
        if file not in found:
            # To do again what another process has not finished is about as quick as to wait, and cannot hang.
            found[file] = _read(file) if file.exists() else [*map(film.survey, states)]
    return choose_slots([survey for file in order for survey in found[file]], film.style)


def _batches(film: Film) -> Iterator[tuple[Shot, list[State]]]:
    """All the keyframes in order. A shot's ends go alone, since other shots have the same pictures."""
    for shot in film.shots:
        first, *inner, last = shot.key_states()
        middle = (inner[start : start + _MOST_KEYFRAMES] for start in range(0, len(inner), _MOST_KEYFRAMES))
        yield from ((shot, states) for states in ([first], *middle, [last]))


def _plain(survey: Survey) -> dict[tuple[str, str], tuple[Any, ...]]:
    return {
        label: (
            each.extent.halves,
            each.extent.anchors.tobytes(),
            each.extent.inline,
            bool(each.firm),
            each.costs.tobytes(),
        )
        for label, each in survey.items()
    }


def _read(file: Path) -> list[Survey]:
    @memoized  # slots are chosen more quickly where the same options come again
    def options(halves: Any, anchors: bytes, inline: bool, firm: bool, costs: bytes) -> Options:
        extent = Extent(halves, np.frombuffer(anchors).reshape(-1, 2), inline)
        return Options(extent, firm, np.frombuffer(costs, np.float32))

    stored = marshal.loads(file.read_bytes())
    return [{label: options(*each) for label, each in survey.items()} for survey in stored]
