"""Makes outputs that have parts: first the parts that are not in the cache, and then the wholes."""

import json
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from pathlib import Path

from duallyflat.pipeline.config.scripts import tell_untranslated
from duallyflat.pipeline.dependencies import cache, record
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.dependencies.fingerprints import Dependencies, Fingerprint, Snapshot
from duallyflat.pipeline.lectures.chapters import has_frames
from duallyflat.pipeline.lectures.clips import settled
from duallyflat.pipeline.spec.lecture_options import SPEECH
from duallyflat.pipeline.spec.outputs import LectureOutput, Output, VideoOutput
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.workers import local
from duallyflat.pipeline.workers.local import Batch, Result, Results
from duallyflat.pipeline.workers.progress import Progress, say

_Key = tuple[str, ...]
_Made = dict[_Key, Result]  # the parts so far


@dataclass
class Runner:
    """What has no parts is rendered here or by the `scheduler`. Wholes are assembled on this machine."""

    processes: int | None = None
    scheduler: str | None = None
    force: bool = False  # nothing comes from the cache
    rerun: bool = False  # nothing that the user's code made comes from the cache
    snapshot: Snapshot = field(default_factory=Snapshot)
    rendered: set[str] = field(default_factory=set)  # the parts that did not come from the cache
    failed: set[str] = field(default_factory=set)  # the parts that could not be made

    @contextmanager
    def making(self, outputs: Sequence[Output]) -> Iterator[Results]:
        """When the block ends, so do the workers, and the results' files are removed."""
        with tempfile.TemporaryDirectory(prefix="duallyflat-", ignore_cleanup_errors=True) as scratch:
            batch = Batch(Path(scratch).resolve(), self.processes, self.force, Progress())
            try:
                with batch.progress.shown(), closing(self._results(outputs, batch)) as results:
                    yield results
            finally:
                if any(output.parts for output in outputs):
                    cache.trim()

    def _results(self, outputs: Sequence[Output], batch: Batch) -> Results:
        """First what waits for nothing, then the speech, then the clips that it paces, and the wholes."""
        parts = {_key(part): part for output in outputs for part in output.parts.values()}
        self.snapshot.remember([*outputs, *parts.values()])
        made: _Made = {}
        speeches = LectureOutput.among(parts.values())
        waiting = [part for part in VideoOutput.among(parts.values()) if part.parts]
        later = {*map(_key, speeches), *map(_key, waiting)}
        first = [part for key, part in parts.items() if key not in later]
        untranslated = yield from self._render(outputs, first, made, batch)
        for finished in _assemble([*speeches], made, batch):
            made |= {_key(result.output): result for result in finished}
            yield []
        clips: dict[_Key, Output] = {}
        for clip in waiting:
            files = _files(clip, made)
            if isinstance(files, Result):
                made[_key(clip)] = files
            else:
                clips[_key(clip)] = settled(clip, files)
        untranslated |= yield from self._render([], list(clips.values()), made, batch)
        tell_untranslated(untranslated)
        made |= {key: made[_key(clip)] for key, clip in clips.items()}
        self.failed |= {name for (name, *_), each in made.items() if isinstance(each.made, Exception)}
        yield from _assemble([output for output in outputs if output.parts], made, batch)

    def _render(
        self, outputs: Sequence[Output], parts: list[Output], made: _Made, batch: Batch
    ) -> Generator[list[Result], None, set[tuple[str, str]]]:
        """Yields the outputs with no parts, adds the parts to `made`, and returns what was untranslated."""
        wanted: dict[_Key, Output] = {}
        for part in parts:  # it grows, since slides have their figures as parts
            if _key(part) not in made and _key(part) not in wanted:
                if found := self._fetch(part, batch.scratch):
                    made[_key(part)] = found
                else:
                    wanted[_key(part)] = part
                    parts += part.parts.values()
        first = _run([each for each in (*outputs, *wanted.values()) if not each.parts], batch, self.scheduler)
        second = _assemble([part for part in wanted.values() if part.parts], made, batch)
        untranslated: set[tuple[str, str]] = set()
        for finished in _in_turn(first, second):
            untranslated.update(*(each.uses.untranslated for each in finished))
            for result in (each for each in finished if wanted.get(_key(each.output)) is each.output):
                made[_key(result.output)] = result
                self._keep(result, batch.scratch)
            yield [each for each in finished if wanted.get(_key(each.output)) is not each.output]
        return untranslated

    def _fetch(self, part: Output, scratch: Path) -> Result | None:
        """A part is cached with its fingerprint, and so is judged as a file in the output folder is."""
        note, file = scratch / "note", scratch / part.name
        if self.force or (self.rerun and part.runs_own_code) or not cache.fetch(_note_name(part), note):
            return None
        content, packages, stored = json.loads(note.read_bytes())
        then = Fingerprint(**stored)._replace(lookups=record.lookups_from(stored["lookups"]))
        if self.snapshot.changes(part, then) or not cache.fetch(content, file):
            return None
        lookups = {lookup.within(part.folder): answer for lookup, answer in then.lookups.items()}
        return Result(part, file, Dependencies(lookups, set(then.code), set(packages)))

    def _keep(self, result: Result, scratch: Path) -> None:
        part, file, uses = result
        if isinstance(file, Exception):
            return
        self.rendered.add(part.name)
        note, content, fingerprint = scratch / "note", digest(file), self.snapshot.fingerprint(part, uses)
        stored = fingerprint._asdict() | {"lookups": record.lookups_as_data(fingerprint.lookups)}
        note.write_text(json.dumps([content, sorted(uses.packages), stored]))
        cache.keep(content, file)
        cache.keep(_note_name(part), note)
        is_outline = isinstance(part, VideoOutput) and part.options.outlined and not has_frames(file)
        if part.format == "mp4" and not is_outline:
            say(f"rendered {part.asset.rpartition('-')[0]}")


def _in_turn(*stages: Results) -> Results:
    """Unlike `chain`, it ends the stage that is running when it is closed."""
    for stage in stages:
        yield from stage


def _key(part: Output) -> _Key:
    """A clip's name does not tell which speech it waits for."""
    return part.name, *(each.name for each in part.parts.values())


def _files(whole: Output, made: _Made) -> dict[str, Path] | Result:
    """Those of its parts. Or else it fails, with the first of them that failed."""
    files = {}
    for key, part in whole.parts.items():
        _, file, uses = made[_key(part)]
        if isinstance(file, Exception):
            place = "" if key == SPEECH else f"{key.rpartition('.')[0] or 'title'}: "
            return Result(whole, type(file)(f"{place}{file}"), uses)
        files[key] = file
    return files


def _assemble(wholes: list[Output], made: _Made, batch: Batch) -> Results:
    """A whole depends on all that its parts do."""
    ready, named = [], {whole.name: whole for whole in wholes}
    for whole in wholes:
        if isinstance(files := _files(whole, made), Result):
            yield [files]
        else:
            ready.append(replace(whole, part_files=files))
    for finished in _run(ready, batch):
        yield [
            Result(
                named[whole.name], file, reduce(or_, (made[_key(p)].uses for p in whole.parts.values()), uses)
            )
            for whole, file, uses in finished
        ]


def _run(outputs: list[Output], batch: Batch, scheduler: str | None = None) -> Results:
    """Longest first, on this machine or on a cluster."""
    outputs = sorted(outputs, key=lambda output: -output.weight)
    batch.progress.expect(len(outputs))
    if scheduler and outputs:
        from duallyflat.pipeline.workers import dask

        results = dask.run(outputs, batch, scheduler)
    else:
        results = local.run(outputs, batch)
    with closing(results):
        for finished in results:
            for result in finished:
                batch.progress.finish(result.output.name)
            yield finished


def _note_name(part: Output) -> str:
    return f"{short_digest(part.recipe())}.{part.format}.{record.VERSION}.note"
