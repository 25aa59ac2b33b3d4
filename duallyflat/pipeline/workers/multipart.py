"""Makes outputs that have parts: first the parts that are not in the cache, and then the wholes."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from pathlib import Path

from duallyflat.pipeline.config.scripts import tell_untranslated
from duallyflat.pipeline.dependencies import cache, record
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.dependencies.fingerprints import Dependencies, Fingerprint, Snapshot
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.workers import local
from duallyflat.pipeline.workers.local import Batch, Result, Results
from duallyflat.pipeline.workers.progress import Progress, say


@dataclass
class Runner:
    """What has no parts is rendered here or by the `scheduler`. Wholes are assembled on this machine."""

    processes: int | None = None
    scheduler: str | None = None
    force: bool = False  # nothing comes from the cache
    rerun: bool = False  # nothing that the user's code made comes from the cache
    snapshot: Snapshot = field(default_factory=Snapshot)
    rendered: set[str] = field(default_factory=set)  # the parts that did not come from the cache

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
        parts: dict[str, Output] = {}
        made: dict[str, Result] = {}
        wanted = [part for output in outputs for part in output.parts.values()]
        self.snapshot.remember([*outputs, *wanted])
        for part in wanted:  # it grows, since slides have their figures as parts
            if part.name not in parts:
                parts[part.name] = part
                if found := self._fetch(part, batch.scratch):
                    made[part.name] = found
                else:
                    wanted += part.parts.values()
        lacking = [part for name, part in parts.items() if name not in made]
        first = _run([each for each in (*outputs, *lacking) if not each.parts], batch, self.scheduler)
        untranslated: set[tuple[str, str]] = set()
        for finished in _in_turn(first, _assemble([part for part in lacking if part.parts], made, batch)):
            untranslated.update(*(each.uses.untranslated for each in finished))
            for result in (each for each in finished if parts.get(each.output.name) is each.output):
                made[result.output.name] = result
                self._keep(result, batch.scratch)
            yield [each for each in finished if parts.get(each.output.name) is not each.output]
        tell_untranslated(untranslated)
        yield from _assemble([output for output in outputs if output.parts], made, batch)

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
        if part.format == "mp4":
            say(f"rendered {part.asset.rpartition('-')[0]}")


def _in_turn(*stages: Results) -> Results:
    """Unlike `chain`, it ends the stage that is running when it is closed."""
    for stage in stages:
        yield from stage


def _assemble(wholes: list[Output], parts: dict[str, Result], batch: Batch) -> Results:
    """A whole fails with the first of its parts that failed, and depends on all that they do."""
    ready, named = [], {whole.name: whole for whole in wholes}
    for whole in wholes:
        files = {}
        for key, part in whole.parts.items():
            _, made, uses = parts[part.name]
            if isinstance(made, Exception):
                yield [Result(whole, type(made)(f"{key.rpartition('.')[0] or 'title'}: {made}"), uses)]
                break
            files[key] = made
        else:
            ready.append(replace(whole, part_files=files))
    for finished in _run(ready, batch):
        yield [
            Result(
                named[whole.name],
                made,
                reduce(or_, (parts[part.name].uses for part in whole.parts.values()), uses),
            )
            for whole, made, uses in finished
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
