"""Builds again whenever something changes. Between builds it looks at files' times, and reads none."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from duallyflat.errors import BadInput, Failure
from duallyflat.pipeline.build.plan import Plan
from duallyflat.pipeline.config.manifest import Manifest
from duallyflat.pipeline.dependencies import program, record
from duallyflat.pipeline.dependencies.digests import stamp
from duallyflat.pipeline.dependencies.fingerprints import Snapshot
from duallyflat.pipeline.dependencies.lookups import Lookup
from duallyflat.pipeline.workers.pool import Pool
from duallyflat.pipeline.workers.progress import say

_PAUSE = 0.02  # seconds between checks
_SAVING = 0.2  # seconds that an editor may take between the steps of a save
_IDLE_SHARE = 0.005  # of a core, for each of the two checks; so a large project is checked less often

Stamps = dict[Lookup, object]


class Watcher:
    """`read` gives the manifest at `path`. `build` builds it with the pool's workers, and reports."""

    def __init__(
        self, path: Path, read: Callable[[], Manifest], build: Callable[[Manifest, Pool], Plan], pool: Pool
    ) -> None:
        self._pool = pool
        self._path, self._read, self._build = Lookup("files", str(path)), read, build
        self._program = _program()
        self._stamps: Stamps = {}
        self._complaint = ""

    def run(self) -> NoReturn:
        while True:
            self._stamps = _stamps([self._path, *self._stamps])
            wanted = self._manifest_or_error()
            try:
                if isinstance(wanted, str):
                    raise BadInput(wanted)
                self._catch_up(wanted)
                self._complaint = ""
                say("watching for changes; Ctrl-C stops")
            except Exception as error:  # even a mistake in a topic that is being written
                kind = "" if isinstance(error, BadInput | Failure | OSError) else f"{type(error).__name__}: "
                if self._complaint != (complaint := f"Error: {kind}{error}"):
                    self._complaint = complaint
                    say(f"{complaint}\nwaiting for a change; Ctrl-C stops")
            self._wait(wanted)
            self._settle()
            if _program() != self._program:
                # Code that is loaded cannot be replaced, and it decides what is valid.
                say("duallyflat or a library changed; starting again")
                self._pool.close()
                shutil.rmtree(self._pool.scratch, ignore_errors=True)
                os.execv(sys.executable, [word for word in sys.orig_argv if word != "--force"])

    def _manifest_or_error(self) -> Manifest | str:
        try:
            return self._read()
        except Exception as error:
            return str(error)

    def _catch_up(self, manifest: Manifest) -> None:
        # Taken first, so that an edit made during the build counts as a change.
        declared = (_file(path) for output in manifest.outputs for path in output.inputs)
        before = self._stamps = _stamps([*declared, *self._stamps])
        plan = self._build(manifest, self._pool)
        self._pool.prepare(item.output for item in plan.items)
        seen, written = _accesses(plan)
        self._stamps = {
            lookup: before[lookup]
            if lookup.kind == "files" and lookup in before
            else _stamp_if_unchanged(lookup, answer)
            for lookup, answer in seen.items()
        }
        ours = [record.FILE_NAME, *(item.output.name for item in plan.items)]
        self._stamps |= {self._path: before[self._path]}
        self._stamps |= _stamps(_file(plan.folder.resolve() / name) for name in ours)
        self._stamps |= _stamps(lookup for lookup in seen if lookup.path in written)

    def _wait(self, wanted: Manifest | str) -> None:
        """Waits until a file changes. Less often, it looks for new inputs and for new code of ours."""
        due = 0.0
        while True:
            start = time.process_time()
            if _stamps(self._stamps) != self._stamps:
                return
            time.sleep(max(_PAUSE, (time.process_time() - start) / _IDLE_SHARE))
            if time.monotonic() >= due:
                start = time.process_time()
                # By its text, since a parameter that is nan equals nothing.
                if repr(self._manifest_or_error()) != repr(wanted) or _program() != self._program:
                    return
                due = time.monotonic() + (time.process_time() - start) / _IDLE_SHARE

    def _settle(self) -> None:
        """An editor may save in steps, with the file gone or empty between them."""
        for _ in range(10):
            before = _stamps(self._stamps)
            changed = (
                each for each, now in before.items() if each.kind == "files" and now != self._stamps[each]
            )
            time.sleep(_PAUSE if all(_has_content(each.path) for each in changed) else _SAVING)
            if _stamps(self._stamps) == before:
                return


def _accesses(plan: Plan) -> tuple[dict[Lookup, str], set[str]]:
    """What the outputs looked up, with the answers that they saw, and the files that they wrote."""
    seen: dict[Lookup, str] = {}
    written: set[str] = set()
    for item in plan.items:
        entry, folder = plan.record.get(item.output.name), item.output.folder
        for lookup in [*(entry.fingerprint.lookups if entry else ()), *plan.snapshot.declared(item.output)]:
            seen.setdefault(lookup.within(folder), plan.snapshot.answer(folder, lookup))
        seen |= item.uses.lookups
        written |= item.uses.written
    return seen, written


def _file(path: Path) -> Lookup:
    return Lookup("files", os.path.normpath(path))


def _has_content(path: str) -> bool:
    try:
        return Path(path).stat().st_size > 0
    except OSError:
        return False


def _stamp(lookup: Lookup) -> object:
    return stamp(lookup.path) if lookup.kind == "files" else lookup.answer()


def _stamps(lookups: Iterable[Lookup]) -> Stamps:
    return {lookup: _stamp(lookup) for lookup in lookups}


def _stamp_if_unchanged(lookup: Lookup, seen: str) -> object:
    """A lookup's stamp, or one that matches nothing if its answer has changed since it was seen."""
    before = _stamp(lookup)
    return before if lookup.answer() == seen else ()


def _program() -> tuple[Stamps, dict[str, str]]:
    return _stamps(Lookup("files", file) for file in program.files()), Snapshot().versions
