"""Makes outputs and the parts of them that are not in the cache. Each starts once its own parts are made."""

import tempfile
from bisect import insort
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import or_
from pathlib import Path

from duallyflat.pipeline.config.scripts import tell_untranslated
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.fingerprints import Snapshot
from duallyflat.pipeline.lectures.chapters import has_frames
from duallyflat.pipeline.lectures.clips import settled
from duallyflat.pipeline.spec.lecture_options import SPEECH
from duallyflat.pipeline.spec.outputs import GalleryOutput, Output, VideoOutput
from duallyflat.pipeline.workers import local, part_cache
from duallyflat.pipeline.workers.local import Batch, Result, Results
from duallyflat.pipeline.workers.pool import Pool
from duallyflat.pipeline.workers.progress import Progress, say

_Key = tuple[str, ...]
_Then = Callable[[Result], None]


@dataclass
class Runner:
    """For one set of outputs. What has no parts is rendered here or by the `scheduler`, and the rest here.

    Of the work that can start, the lowest turn goes first, then what most steps wait for, then the longest.
    """

    pool: Pool
    scheduler: str | None = None
    force: bool = False  # nothing comes from the cache
    rerun: bool = False  # nothing that the user's code made comes from the cache
    snapshot: Snapshot = field(default_factory=Snapshot)
    turns: Mapping[str, int] = field(default_factory=dict)  # by name; a part goes no later than its whole

    def __post_init__(self) -> None:
        self.rendered: set[str] = set()  # the parts that did not come from the cache
        self.failed: set[str] = set()  # the parts that could not be made
        self._made: dict[_Key, Result] = {}
        self._awaited: dict[_Key, list[_Then]] = {}
        self._ranks: dict[_Key, tuple[int, int]] = {}
        self._here, self._on_cluster = deque[Output](), deque[Output]()
        self._started: dict[int, _Then] = {}  # by the identity of what is queued or running

    @contextmanager
    def making(self, outputs: Sequence[Output]) -> Iterator[Results]:
        """When the block ends, so does any work, and the results' files are removed."""
        with tempfile.TemporaryDirectory(dir=self.pool.scratch, ignore_cleanup_errors=True) as scratch:
            self._batch = Batch(Path(scratch), self.pool, self.force, Progress())
            try:
                with self._batch.progress.shown(), closing(self._results(outputs)) as results:
                    yield results
            finally:
                if any(output.parts for output in outputs):
                    cache.trim()

    def files_so_far(self, whole: Output) -> dict[str, Path]:
        """Those of its parts that have been made, by key."""
        results = {key: self._made.get(_key(part)) for key, part in whole.parts.items()}
        return {key: each.made for key, each in results.items() if each and isinstance(each.made, Path)}

    def _results(self, outputs: Sequence[Output]) -> Results:
        self.snapshot.remember([*outputs, *(part for output in outputs for part in output.parts.values())])
        finished: list[Result] = []
        untranslated: set[tuple[str, str]] = set()
        for output in outputs:
            self._rank(output, self.turns.get(output.name, 0), 0)
        # The gallery's page says that all of its files are there, so it waits for them.
        pages = GalleryOutput.among(outputs)
        for output in outputs:
            if isinstance(output, GalleryOutput):
                for part in output.parts.values():
                    self._need(part, lambda result: None)
            else:
                self._make(output, finished.append)
        here, on_cluster = _whenever(self._here, self._run_here), _whenever(self._on_cluster, self._run_there)
        with closing(here), closing(on_cluster):
            while self._started or pages or finished:
                if not self._started and pages:
                    self._make(pages.pop(), finished.append)
                for result in (*next(on_cluster), *next(here)):
                    self._batch.progress.finish(result.output.name)
                    untranslated |= result.uses.untranslated
                    self._started.pop(id(result.output))(result)
                yield [*finished]
                finished.clear()
        tell_untranslated(untranslated)

    def _run_here(self) -> Results:
        return local.run(self._here, self._batch)

    def _run_there(self) -> Results:
        from duallyflat.pipeline.workers import dask

        assert self.scheduler
        return dask.run(self._on_cluster, self._batch, self.scheduler)

    def _rank(self, output: Output, turn: int, waiting: int) -> None:
        """`waiting` steps follow it, one after another. A single one is soon done, and does not count."""
        rank = (min(turn, self.turns.get(output.name, turn)), -max(waiting, 1))
        if (key := _key(output)) not in self._ranks or rank < self._ranks[key]:
            self._ranks[key] = rank
            for part in output.parts.values():
                self._rank(part, rank[0], waiting + 1)

    def _make(self, output: Output, then: _Then) -> None:
        parts = {_key(part): part for part in output.parts.values()}
        left = len(parts)

        def count(result: Result) -> None:
            nonlocal left
            if not (left := left - 1):
                self._assemble(output, then)

        if not parts:
            self._queue(output, then)
        for part in parts.values():
            self._need(part, count)

    def _assemble(self, whole: Output, then: _Then) -> None:
        """It depends on all that its parts do. If any of them failed, it fails with the first."""
        results = {key: self._made[_key(part)] for key, part in whole.parts.items()}
        for key, (_, file, uses) in results.items():
            if isinstance(file, Exception):
                place = "" if key == SPEECH else f"{key.rpartition('.')[0] or 'title'}: "
                return then(Result(whole, type(file)(f"{place}{file}"), uses))
        if isinstance(whole, VideoOutput):
            clip = settled(whole, self.files_so_far(whole))
            self._ranks.setdefault(_key(clip), self._ranks[_key(whole)])
            return self._need(clip, then)

        def made(result: Result) -> None:
            then(
                Result(whole, result.made, reduce(or_, (each.uses for each in results.values()), result.uses))
            )

        return self._queue(replace(whole, part_files=self.files_so_far(whole)), made)

    def _queue(self, output: Output, then: _Then) -> None:
        self._started[id(output)] = then
        self._batch.progress.expect(1)
        queue = self._on_cluster if self.scheduler and not output.parts else self._here
        insort(queue, output, key=lambda each: (self._ranks[_key(each)], -each.weight))

    def _need(self, part: Output, then: _Then) -> None:
        """However many outputs need a part, it is fetched or made once."""
        if (key := _key(part)) in self._made:
            then(self._made[key])
        elif key in self._awaited:
            self._awaited[key].append(then)
        else:
            self._awaited[key] = [then]
            if found := self._fetch(part):
                self._deliver(key, found)
            else:
                self._make(part, partial(self._keep, part))

    def _deliver(self, key: _Key, result: Result) -> None:
        self._made[key] = result
        for then in self._awaited.pop(key):
            then(result)

    def _fetch(self, part: Output) -> Result | None:
        if self.force or (self.rerun and part.runs_own_code) or not _is_kept(part):
            return None
        found, file = part_cache.find(part, self.snapshot), self._batch.scratch / part.name
        return Result(part, file, found[1]) if found and cache.fetch(found[0], file) else None

    def _keep(self, part: Output, result: Result) -> None:
        _, file, uses = result
        if isinstance(file, Exception):
            self.failed.add(part.name)
        elif _is_kept(part):
            self.rendered.add(part.name)
            part_cache.keep(part, file, uses, self.snapshot)
            is_outline = isinstance(part, VideoOutput) and part.options.outlined and not has_frames(file)
            if part.format == "mp4" and not is_outline:
                say(f"rendered {part.asset.rpartition('-')[0]}")
        self._deliver(_key(part), result)


def _is_kept(part: Output) -> bool:
    """Speech is kept by the sentence, and a clip that waits for it as the clip that it settles on."""
    return not (part.format == SPEECH or (isinstance(part, VideoOutput) and part.parts))


def _key(part: Output) -> _Key:
    """A clip's name does not tell which speech it waits for."""
    return part.name, *(each.name for each in part.parts.values())


def _whenever(queue: deque[Output], run: Callable[[], Results]) -> Results:
    """Runs what is put in the queue, and yields nothing at once while there is no work."""
    while True:
        if queue:
            yield from run()
        else:
            yield []
