"""Watches a task run, to learn which files, modules and libraries its output depends on."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import ClassVar

from duallyflat.pipeline.dependencies import program, syscalls
from duallyflat.pipeline.dependencies.access_log import AccessLog
from duallyflat.pipeline.dependencies.audit import Audit
from duallyflat.pipeline.dependencies.fingerprints import Dependencies
from duallyflat.pipeline.dependencies.lookups import Lookup, phrase_lookups
from duallyflat.pipeline.dependencies.scope import Scope
from duallyflat.pipeline.spec.tasks import Task


class Tracer:
    """Starts watching when it is made, and never stops: it is for a process that runs one task."""

    running: ClassVar["Tracer"]

    def __init__(self, task: Task, preloaded: set[str]) -> None:
        Tracer.running, self._preloaded, self._edits = self, preloaded, task.output.edits
        files = task.output.code_files
        scope = Scope([task.output.folder, *(file.parent for file in files)], task.scratch.parent)
        self._log = AccessLog(task.scratch / f"accesses-{task.share}", scope)
        self.sees_programs = bool(files) and syscalls.watch(self._log)
        self.audit = Audit(self._log, self.sees_programs) if files else None
        if self.audit:
            self.audit.pass_to_children()

    def repeats(self, lookups: dict[Lookup, str]) -> bool:
        """Whether lookups still have these answers. They count as the task's own from now on."""
        for lookup in lookups:
            self.note(lookup)
        return all(lookup.answer() == answer for lookup, answer in lookups.items())

    def note(self, lookup: Lookup) -> None:
        self._log.note(*lookup)

    def counts(self, path: str) -> bool:
        """Whether an output depends on the path if a program reads it."""
        return not (self._log.scope.excludes(path) or self._log.scope.is_system(path))

    def unseen(self) -> AbstractContextManager[None]:
        """A block whose Python looks at the disk for a cache's sake, and not for the output's."""
        return self.audit.paused() if self.audit else nullcontext()

    def mark(self) -> int:
        return self._log.file.stat().st_size

    def since(self, mark: int) -> Dependencies:
        """It has all that was seen of the programs which started after the mark."""
        return self._log.summary(mark)

    def uses(self) -> Dependencies:
        code, packages = {program.name_of(path.resolve()) for path in program.templates_read}, set()
        scope = self._log.scope
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if not isinstance(file, str) or not os.path.isabs(file):  # noqa: PTH117
                continue
            if name.partition(".")[0] == "duallyflat":
                code.add(program.name_of(Path(file).resolve()))
            elif name in self._preloaded:
                continue
            elif file.startswith(scope.libraries):
                packages.add(name.partition(".")[0])
            elif not scope.excludes(file):
                self._log.note("files", os.path.normpath(file))  # such as a compiled module of the user's
        phrases, untranslated = phrase_lookups(self._edits.phrasebook), self._edits.untranslated
        return self._log.summary() | Dependencies(phrases, code, packages, untranslated=untranslated)
