"""Packs an output with the files that it needs, makes it on another machine, and checks what comes back.

The declared inputs and the imported modules travel. The project's other files are stood in for by
decoys of the same name and size: code that looks for a file finds what it would here, and code that
reads one is caught.
"""

import ast
import importlib.util
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from duallyflat.diagrams.core.themes import FONTS
from duallyflat.errors import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.dependencies.digests import ABSENT
from duallyflat.pipeline.dependencies.fingerprints import Dependencies, Snapshot, relative
from duallyflat.pipeline.dependencies.lookups import Lookup
from duallyflat.pipeline.dependencies.user_code import uses_before
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.tasks import Failure
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.pipeline.workers.local import Artifact, LocalRunner
from duallyflat.pipeline.workers.progress import Progress

MOST_BYTES, MOST_FILES = 1_000_000_000, 100_000
_MIRROR = "duallyflat-mirror"  # on a worker, the folder that stands for the root of the user's disk


class RemoteJob(NamedTuple):
    output: Output
    files: dict[str, bytes]  # by absolute path on the sender's machine, as are all paths here
    decoys: dict[str, int | None]  # sizes; a folder has none
    code: dict[str, str]
    versions: dict[str, str]
    force: bool


class Reply(NamedTuple):
    result: bytes | Exception
    uses: Dependencies
    strays: dict[Lookup, str]  # all lookups but those of files that the parcel held
    libraries: dict[str, str]


class Sender:
    def __init__(self, output_folder: Path, *, force: bool = False) -> None:
        self._present, self._output_folder, self._force = Snapshot(), output_folder.resolve(), force
        self._listings: dict[Path, dict[str, int | None]] = {}
        self._modules: dict[str, set[str]] = {}  # by output: those that a worker turned out to need

    def pack(self, output: Output) -> RemoteJob:
        paths = {os.path.normpath(path) for path in output.inputs if path.is_file()}
        decoys: dict[str, int | None] = {}
        if file := output.source.file:
            home = Path(os.path.normpath(file.parent))
            for folder in [output.folder, *([] if home.is_relative_to(output.folder) else [home])]:
                if folder not in self._listings:
                    self._listings[folder] = dict(_listing(folder, self._output_folder))
                decoys |= self._listings[folder]
            roots = [home, *(folder for folder in home.parents if folder.is_relative_to(output.folder))]
            first = [os.path.normpath(file), *self._modules.get(output.name, ())]
            paths |= _with_imports(first, [*roots, output.folder])
        if sum(Path(path).stat().st_size for path in paths) > MOST_BYTES:
            raise Failure(f"its inputs are past a cluster's limit of {MOST_BYTES // 10**9} GB; build it here")
        files = {path: Path(path).read_bytes() for path in paths}
        return RemoteJob(output, files, decoys, self._present.code(), self._present.versions, self._force)

    def learn_from(self, output: Output, reply: Reply) -> bool:
        """Whether the worker lacked a module of the user's, which the next parcel will hold."""
        lacking = {
            path
            for _, path, _ in self._differing(reply)
            if path.endswith(".py") and Path(path).is_file() and not _is_hidden(path, output.folder)
        }
        known = self._modules.setdefault(output.name, set())
        is_news = not lacking <= known
        known |= lacking
        return is_news

    def accept(self, output: Output, reply: Reply) -> bytes | Exception:
        """The file, only if it is the one that this machine would have made."""
        for lookup in self._differing(reply):
            return Failure(
                f"it reads {lookup.relative_to(output.folder)}, which the worker lacks or has another"
                " version of; list it under inputs, and open it by a relative path"
            )
        for (_, path, _), found in reply.strays.items():
            name = Path(path).stem
            is_import = found == ABSENT and path.endswith(".py") and name.isidentifier()
            if is_import and name not in reply.uses.packages and importlib.util.find_spec(name):
                return Failure(f"it imports {name}, which the worker lacks; install it there")
        return _other_version(self._present.versions, reply.libraries, reply.libraries) or reply.result

    def uses(self, reply: Reply) -> Dependencies:
        """What a failed output read, as it is on this machine."""
        return reply.uses._replace(
            lookups=reply.uses.lookups | {lookup: lookup.answer() for lookup in reply.strays}
        )

    def _differing(self, reply: Reply) -> list[Lookup]:
        return sorted(lookup for lookup, answer in reply.strays.items() if lookup.answer() != answer)


def make(parcel: RemoteJob, scratch: str, processes: int, is_wanted: Callable[[], bool]) -> Reply:
    """On the other machine: lay the files out under a temporary root, and build there as usual."""
    present, nothing = Snapshot(), Dependencies({}, set(), set())
    if refusal := _other_program(parcel, present):
        return Reply(refusal, nothing, {}, {})
    with tempfile.TemporaryDirectory(dir=scratch) as temporary:
        root = f"{Path(temporary).resolve()}/{_MIRROR}"
        decoys = _lay_out(parcel, root)
        result: bytes | Exception = Failure("it was cancelled")
        uses = nothing
        with LocalRunner([_moved(parcel.output, root)], processes, Progress(), force=parcel.force) as runner:
            for finished in runner.results():
                for _, made in finished:
                    if isinstance(made, Artifact):
                        result, uses = made.file.read_bytes(), made.uses
                    else:
                        result, uses = Failure(str(made).replace(root, "")), uses_before(made) or nothing
                if not is_wanted():
                    break
        read = {Lookup("files", path): "decoy" for path in decoys if _was_read(path)}

    def as_sent(lookups: dict[Lookup, str]) -> dict[Lookup, str]:
        return {each._replace(path=each.path.removeprefix(root)): answer for each, answer in lookups.items()}

    sent = {Lookup("files", root + path) for path in parcel.files}
    strays = as_sent({each: answer for each, answer in (read | uses.lookups).items() if each not in sent})
    uses = uses._replace(lookups=as_sent(uses.lookups), written=frozenset())
    return Reply(result, uses, strays, present.libraries(uses))


def _other_program(parcel: RemoteJob, present: Snapshot) -> Failure | None:
    """Known before rendering. The libraries of the user's own choosing are compared afterwards."""
    code = present.code()
    for name in sorted(code | parcel.code):
        if code.get(name) != parcel.code.get(name):
            return Failure(f"the worker has another duallyflat/{name}; install the same duallyflat there")
    video = ["manim", "av"] if isinstance(parcel.output.settings, VideoOptions) else []
    return _other_version(parcel.versions, present.versions, ["python", "numpy", "matplotlib", *video])


def _other_version(here: dict[str, str], there: dict[str, str], names: Iterable[str]) -> Failure | None:
    for name in sorted(names):
        ours, theirs = here.get(name, ABSENT), there.get(name, ABSENT)
        if ours != theirs:
            return Failure(f"{name} is {ours} here and {theirs} on the worker; install the same version")
    return None


def _listing(top: Path, output_folder: Path) -> Iterator[tuple[str, int | None]]:
    """The names and sizes in a project, but for hidden files, environments and outputs."""
    visited, count = {output_folder} - {top}, 0
    for folder, folders, names in os.walk(top, followlinks=True):
        real = Path(folder).resolve()
        yield folder, None
        if real in visited or "pyvenv.cfg" in names or real.name in ("__pycache__", "node_modules"):
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if (count := count + len(names)) > MOST_FILES:
            raise BadInput(
                f"--scheduler: {top} holds more than {MOST_FILES} files; give the project a folder of its own"
            )
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            if path.is_file():
                yield str(path), path.stat().st_size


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


def _lay_out(parcel: RemoteJob, root: str) -> list[str]:
    """Returns the decoys, which take no room, and whose times are 0 until they are read."""
    folders = {path for path, size in parcel.decoys.items() if size is None}
    for folder in {parcel.output.folder, *folders, *(Path(path).parent for path in parcel.files)}:
        Path(f"{root}{folder}").mkdir(parents=True, exist_ok=True)
    for path, content in parcel.files.items():
        Path(root + path).write_bytes(content)
    decoys = []
    for path, size in parcel.decoys.items():
        if size is not None and path not in parcel.files:
            with Path(root + path).open("wb") as decoy:
                decoy.truncate(size)
            os.utime(root + path, (0, 0))
            decoys += [root + path] if size else []
    return decoys


def _was_read(decoy: str) -> bool:
    """This sees even what compiled code and other programs read."""
    status = Path(decoy).stat() if Path(decoy).exists() else None
    return status is not None and status.st_atime > 0 == status.st_mtime


def _moved(output: Output, root: str) -> Output:
    def moved(path: Path | str) -> Path:
        return Path(root + os.path.normpath(path))

    def font(name: str | None) -> str | None:
        return name if name is None or name in FONTS else str(moved(name))

    settings, source = output.settings, output.source
    if isinstance(settings, FigureOptions):
        settings = replace(settings, look=replace(settings.look, font=font(settings.look.font)))
    elif isinstance(settings, VideoOptions):
        settings = replace(settings, font=font(settings.font))
    return replace(
        output,
        source=replace(source, file=source.file and moved(source.file)),
        settings=settings,
        folder=moved(output.folder),
        inputs=tuple(map(moved, output.inputs)),
    )
