"""Watches a task run, to learn which files, modules and libraries its output depends on."""

import os
import site
import sys
import sysconfig
from collections.abc import Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any, ClassVar

from duallyflat.pipeline import cache
from duallyflat.pipeline.fingerprints import MIRROR, PACKAGE, Uses, digest, relative
from duallyflat.pipeline.outputs import Output


class Tracer:
    """Starts watching when it is made, and never stops: it is for a process that runs one task."""

    current: ClassVar["Tracer | None"] = None

    def __init__(self, output: Output, scratch: Path, preloaded: set[str]) -> None:
        Tracer.current = self
        self.own_code: set[str] = set()
        self.templates: set[Path] = set()
        self._files: dict[str, str] = {}
        self._written: set[str] = set()
        self._preloaded = preloaded
        self._is_their_scene = output.source.kind == "scene"
        self._homes = _prefixes(output.folder, *([output.source.file.parent] if output.source.file else []))
        if MIRROR in output.folder.parts:
            # An absolute path in their code leads to this machine's own file, which the sender must compare.
            originals = tuple(str(path).partition(MIRROR)[2] for path in (output.folder, *output.inputs))
            self._homes += (f"{originals[0]}/", *originals[1:])
        self._path_at_start = set(sys.path)
        libraries = [sysconfig.get_path(key) for key in ("stdlib", "platstdlib", "purelib", "platlib")]
        self._libraries = _prefixes(*libraries, *site.getsitepackages(), site.getusersitepackages())
        self._not_theirs = self._libraries + _prefixes(PACKAGE, scratch, cache.folder())
        if output.source.file:
            self._compile_own_code_afresh()
            sys.addaudithook(self._audit)
            sys.meta_path.append(self)

    def uses(self) -> Uses:
        code, packages = {relative(path.resolve(), PACKAGE) for path in self.templates}, set()
        if self._is_their_scene and "matplotlib" in sys.modules:
            self._note("matplotlibrc")  # it looks for one in the current folder
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if not isinstance(file, str) or not os.path.isabs(file):  # noqa: PTH117
                continue
            if name.partition(".")[0] == "duallyflat":
                code.add(relative(Path(file).resolve(), PACKAGE))
            elif name in self._preloaded:
                continue
            elif file.startswith(self._libraries):
                packages.add(name.partition(".")[0])
            else:
                self._note(file)  # such as a compiled module of the user's
        return Uses(self._files, code, packages, frozenset(self._written))

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Reached only by a failed import. If the user's code made it, the module may yet appear."""
        frame = sys._getframe(1)
        while frame.f_back and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        if frame.f_code.co_filename in self.own_code:
            for folder in path or [*sys.path[:1], *(set(sys.path) - self._path_at_start)]:
                stem = Path(folder, name.rpartition(".")[2])
                self._note(f"{stem}.py")
                self._note(str(stem / "__init__.py"))

    def _note(self, path: str) -> None:
        path = os.path.abspath(path)  # noqa: PTH100
        if path not in self._files and path not in self._written and not path.startswith(self._not_theirs):
            self._files[path] = ""  # so that reading it for its digest is not noted again
            self._files[path] = digest(Path(path))

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path, flags = os.fsdecode(arguments[0]), arguments[2]
            if flags & (os.O_WRONLY | os.O_CREAT):
                self._written.add(os.path.abspath(path))  # noqa: PTH100
            # Elsewhere on the machine, only code counts: libraries read fonts and caches of their own there.
            elif not path.startswith("/") or path.startswith(self._homes) or path.endswith(".py"):
                self._note(path)
        elif event == "os.rename":
            self._written.add(os.path.abspath(os.fsdecode(arguments[1])))  # noqa: PTH100
        elif event == "compile":
            path = str(arguments[1])
            if path.endswith(".py") and not path.startswith(self._not_theirs):
                self.own_code.add(path)

    def _compile_own_code_afresh(self) -> None:
        """Cached bytecode is trusted by its time and size, and so can hide an edit."""
        cached = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if loader.path.startswith(self._not_theirs):
                return cached(loader, name)
            return loader.source_to_code(loader.get_data(loader.path), loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def _prefixes(*folders: str | Path) -> tuple[str, ...]:
    return tuple(
        {f"{path}/" for folder in folders for path in (Path(folder).absolute(), Path(folder).resolve())}
    )
