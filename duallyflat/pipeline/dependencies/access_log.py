"""A file in which all processes of a task note the paths that they touch, and the summary of those notes."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Literal

from duallyflat.pipeline.dependencies.digests import ABSENT
from duallyflat.pipeline.dependencies.fingerprints import Dependencies
from duallyflat.pipeline.dependencies.lookups import Kind, Lookup
from duallyflat.pipeline.dependencies.scope import Scope

Event = Literal[
    "write",  # a file is changed, and keeps some of what it held
    "create",  # a file is made or emptied
    "mkdir",
    "import",  # of a library, in a child process
    "scan",  # the system saw a folder opened to be listed
    "known scan",  # Python is about to list a folder, and notes for itself whether that counts
]


class AccessLog:
    def __init__(self, file: Path, scope: Scope) -> None:
        self.file, self.scope = file, scope
        self._handle = os.open(file, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._noted: set[tuple[str, str, str]] = set()

    def close(self) -> None:
        os.close(self._handle)

    def forget(self) -> None:
        """What has been noted once will be noted again."""
        self._noted.clear()

    def note(self, kind: Kind | Event, path: str, pattern: str = "") -> None:
        """A lookup is answered now, so that an edit made during the build leaves the output stale."""
        if (kind, path, pattern) in self._noted:
            return
        answer = ""
        if kind == "scan":
            answer = Lookup("listings", path, "*").answer()
        elif kind != "known scan":  # scans are counted
            self._noted.add((kind, path, pattern))
        if kind in ("files", "exists", "links", "listings", "phrases"):
            answer = Lookup(kind, path, pattern).answer()
        os.write(self._handle, json.dumps([kind, path, pattern, answer]).encode() + b"\n")

    def note_open(self, path: str, flags: int) -> None:
        if flags & (os.O_TRUNC | os.O_EXCL):
            self.note("create", path)
            return
        if not flags & os.O_WRONLY:
            self.note("files", path)
        if flags & (os.O_WRONLY | os.O_RDWR):
            self.note("write", path)

    def summary(self, start: int = 0) -> Dependencies:
        """Of the notes from a position in the file on."""
        with self.file.open("rb") as notes:
            notes.seek(start)
            lines = notes.read().split(b"\n")[:-1]
        lookups: dict[Lookup, str] = {}
        events: dict[str, set[str]] = {"write": set(), "create": set(), "mkdir": set(), "import": set()}
        known_scans: Counter[str] = Counter()
        for kind, path, pattern, answer in map(json.loads, lines):
            if kind in events:
                events[kind].add(path)
            elif kind == "known scan":
                known_scans[path] += 1
            elif kind == "scan" and known_scans[path]:
                known_scans[path] -= 1
            elif kind == "scan":
                lookups.setdefault(Lookup("listings", path, "*"), answer)
            # What the code has just made does not depend on what was there before.
            elif path not in events["create"] and not (kind == "exists" and path in events["mkdir"]):
                lookups.setdefault(Lookup(kind, path, pattern), answer)
        written = events["write"] | events["create"]
        needed = self._needed(_settled(lookups, written, events["mkdir"]))
        return Dependencies(needed, set(), events["import"], frozenset(written))

    def _needed(self, lookups: dict[Lookup, str]) -> dict[Lookup, str]:
        """Without those whose answers follow from the others, or from the code running at all."""
        read = {
            lookup.path for lookup, answer in lookups.items() if lookup.kind == "files" and answer != ABSENT
        }
        implied = {*read, *(str(folder) for path in read for folder in Path(path).parents)}
        absent = {
            lookup.path for lookup, answer in lookups.items() if (lookup.kind, answer) == ("exists", ABSENT)
        }

        def is_implied(lookup: Lookup) -> bool:
            if lookup.kind != "files" and "/.git/" in f"{lookup.path}/":
                return True  # a walk through the project passes here, and no two clones are alike
            if lookup.kind == "exists":
                return lookup.path in implied or self.scope.is_ancestor(lookup.path)
            return lookup.kind == "files" and lookup.path in absent - read

        return {lookup: answer for lookup, answer in lookups.items() if not is_implied(lookup)}


def _settled(lookups: dict[Lookup, str], written: set[str], folders: set[str]) -> dict[Lookup, str]:
    """The next run will find what this one looked for and then made, but not its temporary files."""
    gone = {path for path in written | folders if not os.path.lexists(path)}
    settled = {}
    for lookup, answer in lookups.items():
        if not gone.isdisjoint(map(str, Path(lookup.path).parents)):
            continue
        if lookup.path in gone and (answer == ABSENT or lookup.path in folders):
            continue
        if answer == ABSENT and lookup.path in written:
            lookup = Lookup("files", lookup.path)
            answer = lookup.answer()
        elif answer == ABSENT and lookup.path in folders:
            answer = lookup.answer()
        settled[lookup] = answer
    return settled
