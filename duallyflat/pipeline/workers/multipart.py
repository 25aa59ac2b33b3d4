"""Makes outputs that have parts: first the parts that are not in the cache, and then the wholes."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Protocol, Self

from duallyflat.pipeline.dependencies import cache, record
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.dependencies.fingerprints import Dependencies, Fingerprint, Snapshot
from duallyflat.pipeline.dependencies.user_code import Explanation, uses_before
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.workers.local import Artifact, LocalRunner
from duallyflat.pipeline.workers.progress import Progress

Results = Iterator[list[tuple[Output, Artifact | Exception]]]


class Executor(Protocol):
    def results(self) -> Results: ...


class MultipartRunner:
    """Used as a LocalRunner is. `executor` makes what has no parts; wholes are assembled on this machine.

    With `force` nothing comes from the cache, and with `rerun` nothing that the user's code made.
    """

    def __init__(
        self,
        outputs: Sequence[Output],
        processes: int | None,
        progress: Progress,
        executor: Callable[[list[Output]], AbstractContextManager[Executor]] | None = None,
        *,
        force: bool = False,
        rerun: bool = False,
        snapshot: Snapshot | None = None,
    ) -> None:
        self._outputs, self._progress, self._force, self._rerun = outputs, progress, force, rerun
        self._processes, self._executor = processes, executor or self._local
        self._parts = {part.name: part for output in outputs for part in output.parts.values()}
        self._made: dict[str, Artifact | Exception] = {}
        self._snapshot = snapshot or Snapshot()
        self.rendered: set[str] = set()  # the parts that did not come from the cache

    def __enter__(self) -> Self:
        self._open = ExitStack()  # an artifact's file lasts only as long as its executor
        scratch = self._open.enter_context(tempfile.TemporaryDirectory(prefix="duallyflat-"))
        self._scratch = Path(scratch).resolve()
        return self

    def __exit__(self, *exception: object) -> None:
        self._open.close()
        if self._parts:
            cache.trim()

    def results(self) -> Results:
        if self._parts:
            self._snapshot.remember(self._parts.values())
        missing = [part for part in self._parts.values() if not self._fetch(part)]
        if first := [output for output in self._outputs if not output.parts] + missing:
            for finished in self._open.enter_context(self._executor(first)).results():
                yield [each for each in finished if not self._keep_if_part(*each)]
        wholes = {output.name: output for output in self._outputs if output.parts}
        yield [(whole, error) for whole in wholes.values() if (error := self._error_in(whole))]
        if ready := [self._supplied(whole) for whole in wholes.values() if not self._error_in(whole)]:
            for finished in self._open.enter_context(self._local(ready)).results():
                yield [(wholes[each.name], self._with_parts(each, result)) for each, result in finished]

    def _local(self, outputs: list[Output]) -> LocalRunner:
        return LocalRunner(outputs, self._processes, self._progress, self._scratch, force=self._force)

    def _fetch(self, part: Output) -> bool:
        """A part is cached with its fingerprint, and so is judged as a file in the output folder is."""
        note, file = self._scratch / "note", self._scratch / part.name
        if self._force or (self._rerun and part.source.file) or not cache.fetch(_note_name(part), note):
            return False
        content, packages, stored = json.loads(note.read_bytes())
        then = Fingerprint(**stored)._replace(lookups=record.lookups_from(stored["lookups"]))
        if self._snapshot.changes(part, then) or not cache.fetch(content, file):
            return False
        lookups = {lookup.within(part.folder): answer for lookup, answer in then.lookups.items()}
        self._made[part.name] = Artifact(file, Dependencies(lookups, set(then.code), set(packages)))
        return True

    def _keep_if_part(self, output: Output, result: Artifact | Exception) -> bool:
        """If the output is a part, stores its result for the wholes and in the cache, and returns True."""
        if self._parts.get(output.name) is not output:
            return False
        self._made[output.name] = result
        if isinstance(result, Artifact):
            self.rendered.add(output.name)
            note, content = self._scratch / "note", digest(result.file)
            fingerprint = self._snapshot.fingerprint(output, result.uses)
            stored = fingerprint._asdict() | {"lookups": record.lookups_as_data(fingerprint.lookups)}
            note.write_text(json.dumps([content, sorted(result.uses.packages), stored]))
            cache.keep(content, result.file)
            cache.keep(_note_name(output), note)
            if output.format == "mp4":
                self._progress.say(f"rendered {output.asset.rpartition('-')[0]}")
        return True

    def _error_in(self, whole: Output) -> Exception | None:
        for key, part in whole.parts.items():
            if isinstance(error := self._made[part.name], Exception):
                message = f"{key.rpartition('.')[0] or 'title'}: {error}"
                return type(error)(Explanation(message, uses_before(error) or Dependencies({}, set(), set())))
        return None

    def _made_parts(self, whole: Output) -> dict[str, Artifact]:
        found = {key: self._made[part.name] for key, part in whole.parts.items()}
        return {key: made for key, made in found.items() if isinstance(made, Artifact)}

    def _supplied(self, whole: Output) -> Output:
        return replace(whole, part_files={key: made.file for key, made in self._made_parts(whole).items()})

    def _with_parts(self, whole: Output, result: Artifact | Exception) -> Artifact | Exception:
        if isinstance(result, Exception):
            return result
        return result._replace(
            uses=reduce(or_, (made.uses for made in self._made_parts(whole).values()), result.uses)
        )


def _note_name(part: Output) -> str:
    return f"{short_digest(part.recipe())}.{part.format}.{record.VERSION}.note"
