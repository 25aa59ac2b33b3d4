"""Notes the files that Python code reads, lists and looks for, in a task and in its Python children."""

import functools
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from duallyflat.pipeline.dependencies.access_log import AccessLog
from duallyflat.pipeline.dependencies.lookups import Kind, split_pattern
from duallyflat.pipeline.dependencies.scope import Scope, absolute

_SETTINGS = "DUALLYFLAT_AUDIT"  # the environment variable that a child is set up from
_STARTUP = Path(__file__).with_name("startup")
_PATH_MODULES = ("os", "genericpath", "posixpath", "pathlib", __name__)  # they act for whoever calls them
_OWN_SEARCHES = ("importlib", "_frozen_importlib", "pkgutil", "pkg_resources", "duallyflat")
_PATTERN_SEARCHES = ("glob", "_iglob", "_glob1", "_select_from", "_iterate_directories", "rglob")


class Audit:
    """Starts watching when it is made, and never stops: it is for a process that runs one task.

    Unless `sees_system_calls`, it makes up for them as far as Python can.
    """

    def __init__(self, log: AccessLog, sees_system_calls: bool, *, is_child: bool = False) -> None:
        self.own_code: set[str] = set()
        self._log, self._scope, self._sees_system_calls = log, log.scope, sees_system_calls
        self._task = None if is_child else os.getpid()
        self._thread = threading.local()
        self._path_at_start = set(sys.path)
        handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "os.listdir": self._scan,
            "os.scandir": self._scan,
            "glob.glob/2": lambda pattern, recursive, root, handle: self._glob(root or ".", pattern),
            "pathlib.Path.glob": self._glob,
            "pathlib.Path.rglob": lambda folder, pattern: self._glob(folder, f"**/{pattern}"),
            "os.mkdir": lambda path, *rest: self._note("mkdir", path),
            "os.rename": lambda source, target, *rest: self._note("create", target),
            "sqlite3.connect": self._database,
            "subprocess.Popen": self._program,
            "import": self._import,
            "compile": self._compile,
        }

        # Even `id` raises an event, and Python calls a function for one much sooner than a method.
        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                self._guarded(handlers[event], *arguments)

        self._compile_own_code_afresh()
        for name in ("stat", "lstat", "access", "readlink"):
            self._wrap(name)
        sys.addaudithook(hook)
        sys.meta_path.append(self)

    def pass_to_children(self) -> None:
        """Any Python that starts from now on finds our `sitecustomize`, which calls `join`."""
        places = [self._log.file, self._scope.scratch, *self._scope.projects]
        os.environ[_SETTINGS] = json.dumps([self._sees_system_calls, *map(str, places)])
        path = filter(None, [str(_STARTUP), os.environ.get("PYTHONPATH")])
        os.environ["PYTHONPATH"] = os.pathsep.join(path)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Reached only by a failed import. If the user's code made it, the module may yet appear."""
        frame = sys._getframe(1)
        while frame.f_back and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        if frame.f_code.co_filename in self.own_code:
            self.note_missing_module(name)

    def note_missing_module(self, name: str) -> None:
        package, _, last = name.rpartition(".")
        folders = getattr(sys.modules.get(package), "__path__", None)
        for folder in folders or [*sys.path[:1], *(set(sys.path) - self._path_at_start)]:
            stem = Path(folder, last)
            for kind, file in (("files", f"{stem}.py"), ("files", stem / "__init__.py"), ("exists", stem)):
                self._guarded(self._note, kind, file)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For this thread."""
        self._thread.is_busy = True
        try:
            yield
        finally:
            self._thread.is_busy = False

    def _guarded(self, handler: Callable[..., None], *arguments: Any) -> None:
        """Answering a lookup touches files too, which must not count as the user's."""
        if getattr(self._thread, "is_busy", False):
            if handler == self._scan:
                self._note("known scan", *arguments)
            return
        with self.paused(), suppress(TypeError, ValueError):  # a bad path, which the call itself will report
            handler(*arguments)

    def _counted(self, given: Any) -> str | None:
        """The absolute path, if it is one of the user's."""
        if isinstance(given, int):
            return None
        typed = os.fsdecode("." if given is None else given)
        path = absolute(typed, "/" if typed.startswith("/") else os.getcwd())  # noqa: PTH109
        is_theirs = not self._scope.excludes(path) and (
            not self._scope.is_system(path) or self._is_named(typed)
        )
        return path if is_theirs else None

    def _is_named(self, typed: str) -> bool:
        """Whether the user's code asked for this path, by itself or as an argument to a library."""
        called, frame = _caller()
        if frame.f_code.co_filename in self.own_code:
            return True
        while frame.f_back and frame.f_code.co_filename not in self.own_code:
            called, frame = frame, frame.f_back
        code = called.f_code
        arguments = map(called.f_locals.get, code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        paths = (each for each in arguments if isinstance(each, str | Path))
        is_given = any(Path(each).expanduser() == Path(typed) for each in paths)
        return is_given and frame.f_code.co_filename in self.own_code and not _is_in(called, _OWN_SEARCHES)

    def _note(self, kind: Any, given: Any, pattern: str = "") -> None:
        if path := self._counted(given):
            self._log.note(kind, path, pattern)

    def _open(self, given: Any, mode: object, flags: int) -> None:
        if path := self._counted(given):
            self._log.note_open(path, flags)

    def _scan(self, folder: Any) -> None:
        """A search by pattern is noted as that. Imports list the project's folder, but use none of it."""
        self._note("known scan", folder)
        called, frame = _caller()
        is_by_pattern = _is_in(frame, ("glob",)) or called.f_code.co_name in _PATTERN_SEARCHES
        if not is_by_pattern and not _is_in(frame, _OWN_SEARCHES):
            self._note("listings", folder, "*")

    def _glob(self, folder: Any, pattern: Any) -> None:
        start, rest = split_pattern(Path(os.fsdecode(pattern)))
        if not _is_in(_caller()[1], _OWN_SEARCHES):
            self._note("listings" if rest else "exists", Path(os.fsdecode(folder), start), rest)

    def _wrap(self, name: str) -> None:
        """These functions of `os` raise no audit event."""
        original = getattr(os, name)

        @functools.wraps(original)
        def wrapped(path: Any, *arguments: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                self._guarded(self._look, name, path)
            return original(path, *arguments, **options)

        wrapped.__module__ = "os"
        for supported in (
            os.supports_fd,
            os.supports_dir_fd,
            os.supports_follow_symlinks,
            os.supports_effective_ids,
        ):
            supported.update([wrapped] * (original in supported))
        setattr(os, name, wrapped)

    def _look(self, function: str, given: Any) -> None:
        if not (path := self._counted(given)):
            return
        called, frame = _caller()
        kind: Kind = "links" if function == "readlink" else "exists"
        self._log.note(kind, path)
        # Their code may use the file's size. A library may be about to read it in compiled code.
        is_theirs = frame.f_code.co_filename in self.own_code
        wants_size = (
            is_theirs and function == "stat" and called.f_code.co_name in ("wrapped", "stat", "getsize")
        )
        if (wants_size or not (is_theirs or self._sees_system_calls)) and Path(path).is_file():
            self._log.note("files", path)

    def _database(self, given: Any) -> None:
        name = os.fsdecode(given)
        name = name.removeprefix("file:").partition("?")[0] if name.startswith("file:") else name
        if not self._sees_system_calls and name not in ("", ":memory:"):
            for file in (name, f"{name}-wal"):
                self._open(file, None, os.O_RDWR)

    def _program(self, program: object, arguments: Any, folder: Any, environment: object) -> None:
        if not self._sees_system_calls:
            for path in (Path(folder or "", os.fsdecode(argument)) for argument in arguments):
                if os.path.isfile(path):  # noqa: PTH113
                    self._note("files", path)

    def _import(self, name: str, *rest: object) -> None:
        if os.getpid() != self._task:
            self._log.note("import", name.partition(".")[0])

    def _compile(self, source: object, name: object) -> None:
        if str(name).endswith(".py") and not self._scope.excludes(str(name)):
            self.own_code.add(str(name))

    def _compile_own_code_afresh(self) -> None:
        """Cached bytecode is trusted by its time and size, and so can hide an edit."""
        cached = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if self._scope.excludes(loader.path):
                return cached(loader, name)
            return loader.source_to_code(loader.get_data(loader.path), loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def join() -> None:
    """In a child of the task: note accesses in the task's log."""
    sees_system_calls, *places = json.loads(os.environ[_SETTINGS])
    file, scratch, *projects = map(Path, places)
    Audit(AccessLog(file, Scope(projects, scratch)), sees_system_calls, is_child=True)


def _caller() -> tuple[FrameType, FrameType]:
    """The function of the standard library that was called with a path, and the frame that called it."""
    called = frame = sys._getframe()
    while frame.f_back and _is_in(frame, _PATH_MODULES):
        called, frame = frame, frame.f_back
    return called, frame


def _is_in(frame: FrameType, modules: tuple[str, ...]) -> bool:
    name = frame.f_globals.get("__name__", "")
    return name in modules or name.partition(".")[0] in modules
