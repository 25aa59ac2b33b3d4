"""What an output depends on, as digests that are the same in any folder and at any time."""

import json
import os
import platform
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from operator import or_
from pathlib import Path
from typing import Any, NamedTuple

from duallyflat.pipeline.dependencies import program
from duallyflat.pipeline.dependencies.cache import kept
from duallyflat.pipeline.dependencies.digests import ABSENT, digest
from duallyflat.pipeline.dependencies.lookups import Lookup
from duallyflat.pipeline.spec.extras import plain_name, required
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.portable import portable, short_digest


class Fingerprint(NamedTuple):
    recipe: dict[str, Any]  # the source, the parameters and the options
    lookups: dict[Lookup, str]  # of the user's code and data, from the manifest's folder, with their answers
    code: dict[str, str]  # our own modules
    libraries: dict[str, str]


class Dependencies(NamedTuple):
    """What a worker saw an output use."""

    lookups: dict[Lookup, str]  # by absolute path, with the answer that each had at the time
    code: set[str]
    packages: set[str]  # top-level modules of libraries
    written: frozenset[str] = frozenset()
    untranslated: frozenset[tuple[str, str]] = frozenset()  # as in `Edits`

    def __or__(self, other: "Dependencies") -> "Dependencies":
        return Dependencies(*map(or_, self, other))


NO_DEPENDENCIES = Dependencies({}, set(), set())


class Snapshot:
    """The files and libraries as they are now. Each is looked at once, however many outputs use it."""

    def __init__(self, *, force: bool = False) -> None:
        self._force = force
        self.answer = cache(lambda folder, lookup: lookup.within(folder).answer())
        self.module = cache(lambda name: digest(program.PACKAGE / name))

    def declared(self, output: Output) -> dict[Lookup, str]:
        lookups = (Lookup("files", portable(path, output.folder)) for path in output.inputs)
        return {lookup: self.answer(output.folder, lookup) for lookup in lookups}

    def version(self, library: str) -> str:
        return self.versions.get(library, ABSENT)

    def code(self) -> dict[str, str]:
        """The digest of each of duallyflat's own files."""
        return {name: self.module(name) for name in map(program.name_of, program.files())}

    def libraries(self, uses: Dependencies) -> dict[str, str]:
        names = (plain_name(name) for module in uses.packages for name in self._owners.get(module, []))
        return {name: self.version(name) for name in ("python", *names)}

    def remember(self, outputs: Iterable[Output]) -> None:
        """Look now at what rendering will read, so that an edit made meanwhile leaves its outputs stale."""
        self.code()
        for output in outputs:
            self.declared(output)
        self.version("python")

    def fingerprint(self, output: Output, uses: Dependencies) -> Fingerprint:
        seen = {lookup.relative_to(output.folder): answer for lookup, answer in uses.lookups.items()}
        declared = self.declared(output)
        for lookup in declared:
            # A file that the code writes and never reads, such as a log, is as the code left it.
            if lookup not in seen and lookup.within(output.folder).path in uses.written:
                declared[lookup] = lookup.within(output.folder).answer()
        libraries = self.libraries(uses)
        if not output.runs_own_code:
            # Libraries import some others only if they are there, which changes nothing that we draw.
            wanted = self._required["video" if "video" in output.extras else "figures"]
            libraries = {
                name: found for name, found in libraries.items() if not wanted or name in {"python", *wanted}
            }
        code = {name: self.module(name) for name in uses.code}
        return Fingerprint(output.recipe(), seen | declared, code, libraries)

    def changes(self, output: Output, then: Fingerprint) -> list[str]:
        """How the present differs from the fingerprint that an output was made with."""
        now, declared = output.recipe(), self.declared(output)
        keys = sorted(now | then.recipe) if _differ(now, then.recipe) else []  # most are fresh
        reasons = [
            _setting_changed(key, then.recipe.get(key), now.get(key))
            for key in keys
            if _differ(now.get(key), then.recipe.get(key))
        ]
        for lookup in sorted(then.lookups | declared):
            before, after = then.lookups.get(lookup, ABSENT), self.answer(output.folder, lookup)
            if before != after and (reason := _answer_changed(lookup, before, after)) not in reasons:
                reasons.append(reason)
        reasons += [
            f"duallyflat/{name} changed" for name, was in then.code.items() if self.module(name) != was
        ]
        reasons += [
            f"{name} was {was} and is now {self.version(name)}"
            for name, was in then.libraries.items()
            if self.version(name) != was
        ]
        return reasons

    @cached_property
    def versions(self) -> dict[str, str]:
        """From the names of the metadata folders, which is many times quicker than reading them."""
        versions = {"python": f"{sys.version_info.major}.{sys.version_info.minor}"}
        for folder in filter(Path.is_dir, map(Path, sys.path)):
            for name in os.listdir(folder):  # noqa: PTH208
                if found := re.fullmatch(r"([^-]+)-([^-]+)(-.*)?\.(dist|egg)-info", name):
                    versions.setdefault(plain_name(found[1]), found[2])
        return versions

    @cached_property
    def _owners(self) -> dict[str, list[str]]:
        """The libraries that have each top-level module. Finding them takes a large part of a short build."""

        def found() -> Mapping[str, list[str]]:
            from importlib.metadata import packages_distributions

            return packages_distributions()

        return self._kept("owners", found)

    @cached_property
    def _required(self) -> dict[str, list[str]]:
        """What installing duallyflat has brought, for "figures" alone and with "video"."""
        extras = {"figures": (), "video": ("video", "voice")}
        return self._kept("required", lambda: {use: [*required(each)] for use, each in extras.items()})

    def _kept(self, subject: str, find: Callable[[], Mapping[str, list[str]]]) -> dict[str, list[str]]:
        name = f"{short_digest([sys.prefix, self.versions])}.{subject}"
        return json.loads(kept(name, lambda: json.dumps(find()).encode(), force=self._force))


@cache
def program_digest() -> str:
    """Stands for all of our code and every library, in the name of something that is quick to make again."""
    snapshot = Snapshot()
    return short_digest([snapshot.code(), snapshot.versions, platform.machine()])


def _differ(one: object, other: object) -> bool:
    """Python takes 1, 1.0 and true to be equal, but they print differently."""
    return json.dumps(one, sort_keys=True) != json.dumps(other, sort_keys=True)


def _answer_changed(lookup: Lookup, before: str, after: str) -> str:
    if lookup.kind == "listings":
        return f"the files that match {lookup} changed"
    if lookup.kind == "phrases":
        return f"a phrase in {lookup.path} changed"
    return f"{lookup} {'is new' if before == ABSENT else 'is gone' if after == ABSENT else 'changed'}"


def _setting_changed(key: str, before: object, after: object) -> str:
    if key in ("params", "chapters", "assets") and all(isinstance(x or {}, dict) for x in (before, after)):
        old, new = (each if isinstance(each, dict) else {} for each in (before, after))
        return f"{key} changed: " + ", ".join(
            name or "the title card" for name in sorted(old | new) if _differ(old.get(name), new.get(name))
        )
    if key == "order":
        return "the order changed"
    if key == "missing":
        return "some of its files had not been built"
    if key in ("story", "sweep", "slides"):  # a record has only their digests
        return f"the {key} changed"
    if key in ("wording", "phrasebook", "message"):
        return "the script's words changed"
    return f"{key} changed from {before or 'the default'} to {after or 'the default'}"
