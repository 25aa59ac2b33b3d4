"""Packs an output with the files that it needs, makes it on another machine, and checks what comes back.

The declared inputs and the imported modules travel. The worker tracks its lookups as a local build does,
and each answer is compared with this machine's. If the worker lacked a module, or a name that the code
looked for, the job is sent again with it. Any other difference is an error.
"""

import ast
import importlib.util
import os
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from duallyflat.errors import Failure
from duallyflat.pipeline.dependencies.digests import ABSENT
from duallyflat.pipeline.dependencies.fingerprints import NO_DEPENDENCIES, Dependencies, Snapshot
from duallyflat.pipeline.dependencies.lookups import Lookup, matches
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.portable import relative
from duallyflat.pipeline.workers import local, pool
from duallyflat.pipeline.workers.local import Batch, Result
from duallyflat.pipeline.workers.progress import Progress

MOST_BYTES = 1_000_000_000
_MIRROR = "duallyflat-mirror"  # on a worker, the folder that stands for the root of the user's disk


class RemoteJob(NamedTuple):
    output: Output
    files: dict[str, bytes]  # by absolute path on the sender's machine, as are all paths here
    names: dict[str, int | None]  # of files that exist but are not sent, with their sizes; a folder has none
    code: dict[str, str]
    versions: dict[str, str]
    force: bool


class Reply(NamedTuple):
    result: bytes | Exception
    uses: Dependencies = NO_DEPENDENCIES
    answers: dict[Lookup, str] = {}  # what the code found there, apart from the files that were sent
    libraries: dict[str, str] = {}


class Sender:
    def __init__(self, *, force: bool = False) -> None:
        self._present, self._force = Snapshot(), force
        self._lacking: dict[str, set[Lookup]] = {}  # by output: what a worker could not answer as we do

    def pack(self, output: Output) -> RemoteJob:
        paths = {os.path.normpath(path) for path in output.inputs if path.is_file()}
        lacking = self._lacking.get(output.name, set())
        for file in output.code_files:
            home = Path(os.path.normpath(file.parent))
            roots = [home, *(folder for folder in home.parents if folder.is_relative_to(output.folder))]
            modules = [os.path.normpath(file), *(each.path for each in lacking if each.kind == "files")]
            paths |= _with_imports(modules, [*roots, output.folder])
        named = (path for lookup in lacking for path in _named_by(lookup) if path.exists())
        names = {str(path): None if path.is_dir() else path.stat().st_size for path in named}
        if sum(Path(path).stat().st_size for path in paths) > MOST_BYTES:
            raise Failure(f"its inputs are past a cluster's limit of {MOST_BYTES // 10**9} GB; build it here")
        files = {path: Path(path).read_bytes() for path in paths}
        return RemoteJob(output, files, names, self._present.code(), self._present.versions, self._force)

    def learn_from(self, output: Output, reply: Reply) -> bool:
        """Whether the worker lacked a module or a name, which the next job will hold."""
        lacking = {
            lookup
            for lookup in self._differing(reply)
            if lookup.kind != "files"
            or (lookup.path.endswith(".py") and not _is_hidden(lookup.path, output.folder))
        }
        known = self._lacking.setdefault(output.name, set())
        is_news = not lacking <= known
        known |= lacking
        return is_news

    def unpack(self, output: Output, reply: Reply, file: Path) -> Result:
        if isinstance(content := self._accept(output, reply), Exception):
            here = {lookup: lookup.answer() for lookup in reply.answers}  # a change here may mend it
            return Result(output, content, reply.uses._replace(lookups=reply.uses.lookups | here))
        file.write_bytes(content)
        return Result(output, file, reply.uses)

    def _accept(self, output: Output, reply: Reply) -> bytes | Exception:
        """The file, only if it is the one that this machine would have made."""
        for lookup in self._differing(reply):
            return Failure(
                f"it reads {lookup.relative_to(output.folder)}, which the worker lacks or has another"
                " version of; list it under inputs, and open it by a relative path"
            )
        for (_, path, _), found in reply.answers.items():
            name = Path(path).stem
            is_import = found == ABSENT and path.endswith(".py") and name.isidentifier()
            if is_import and name not in reply.uses.packages and importlib.util.find_spec(name):
                return Failure(f"it imports {name}, which the worker lacks; install it there")
        return _other_version(self._present.versions, reply.libraries, reply.libraries) or reply.result

    def _differing(self, reply: Reply) -> list[Lookup]:
        return sorted(lookup for lookup, answer in reply.answers.items() if lookup.answer() != answer)


def make(job: RemoteJob, scratch: str, processes: int, is_wanted: Callable[[], bool]) -> Reply:
    """On the other machine: lay the files out under a temporary root, and build there as usual."""
    present = Snapshot()
    if refusal := _other_program(job, present):
        return Reply(refusal)
    with pool.started(processes, scratch) as workers:
        batch = Batch(workers.scratch, workers, job.force, Progress())
        root = str(batch.scratch / _MIRROR)
        laid_out = _lay_out(job, root)
        with closing(local.run(deque([job.output.moved_under(root)]), batch)) as results:
            while not (finished := next(results)):
                if not is_wanted():
                    return Reply(Failure("it was cancelled"))
        _, made, uses = finished[0]
        result = made.read_bytes() if isinstance(made, Path) else Failure(str(made).replace(root, ""))
        # The code may have failed to write in a folder that exists only on the sender's machine.
        folders = (Lookup("exists", os.path.dirname(path)) for path in uses.written)  # noqa: PTH120
        answers = {folder: ABSENT for folder in folders if folder.answer() == ABSENT}
    for lookup, answer in uses.lookups.items():
        is_new = lookup.kind != "listings" and lookup.path.startswith(root) and lookup.path not in laid_out
        answers[lookup] = ABSENT if is_new else answer  # what the code made for itself was not there at first

    answers = {each._replace(path=each.path.removeprefix(root)): found for each, found in answers.items()}
    uses = uses._replace(lookups=dict(answers), written=frozenset())
    for path in job.files:
        answers.pop(Lookup("files", path), None)
    return Reply(result, uses, answers, present.libraries(uses))


def _other_program(job: RemoteJob, present: Snapshot) -> Failure | None:
    """Known before rendering. The libraries of the user's own choosing are compared afterwards."""
    code = present.code()
    for name in sorted(code | job.code):
        if code.get(name) != job.code.get(name):
            return Failure(f"the worker has another duallyflat/{name}; install the same duallyflat there")
    video = ["manim", "av"] if "video" in job.output.extras else []
    return _other_version(job.versions, present.versions, ["python", "numpy", "matplotlib", *video])


def _other_version(here: dict[str, str], there: dict[str, str], names: Iterable[str]) -> Failure | None:
    for name in sorted(names):
        ours, theirs = here.get(name, ABSENT), there.get(name, ABSENT)
        if ours != theirs:
            return Failure(f"{name} is {ours} here and {theirs} on the worker; install the same version")
    return None


def _named_by(lookup: Lookup) -> list[Path]:
    """The paths that must exist for a test of existence, or a listing, to have its answer."""
    path = Path(lookup.path)
    return [path, *(path / name for name in matches(path, lookup.pattern) if lookup.pattern)]


def _with_imports(modules: list[str], roots: list[Path]) -> set[str]:
    """The modules, and those that they plainly import. One that this misses only costs a second try."""
    found: set[str] = set()
    while modules:
        if (path := modules.pop()) in found or not Path(path).is_file():
            continue
        found.add(path)
        folder = Path(path).parent
        modules.append(str((folder.parent if path.endswith("/__init__.py") else folder) / "__init__.py"))
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(ast.parse(Path(path).read_bytes())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
                    names = [package, *(f"{package}.{alias.name}" for alias in node.names)]
                    for root in Path(path).parents[level - 1 : level] if level else roots:
                        for stem in (root.joinpath(*name.split(".")) for name in filter(None, names)):
                            modules += [f"{stem}.py", f"{stem}/__init__.py"]
    return found


def _is_hidden(path: str, folder: Path) -> bool:
    return any(part.startswith(".") and part != ".." for part in relative(Path(path), folder).split("/"))


def _lay_out(job: RemoteJob, root: str) -> set[str]:
    """Returns every path that now exists. A file that is only named holds zeros, and takes no room."""
    entries = {str(job.output.folder): None} | job.names | job.files
    for name, entry in entries.items():
        path = Path(root + name)
        (path if entry is None else path.parent).mkdir(parents=True, exist_ok=True)
        if entry is not None:
            with path.open("wb") as file:
                file.write(entry) if isinstance(entry, bytes) else file.truncate(entry)
    return {root, *map(str, Path(root).rglob("*"))}
