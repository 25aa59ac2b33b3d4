"""Loads a scene, a topic or a function from the user's file, and says where in their code an error arose."""

import importlib.util
import sys
import traceback
from collections.abc import Container
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from duallyflat.errors import BadInput, Failure, unknown
from duallyflat.pipeline.spec.outputs import Source
from duallyflat.pipeline.spec.portable import relative


class _Afresh(SourceFileLoader):
    """Cached bytecode is trusted by its time and size, and so can hide an edit."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


def load(source: Source) -> Any:
    """Runs the file, which can import what is beside it, in its package, or in the current folder."""
    from duallyflat.diagrams.core.randomness import seeded

    assert source.file
    root, parts = source.file.parent, [source.file.stem]
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, parts = root.parent, [root.name, *parts]
    sys.path[:] = dict.fromkeys([*map(str, (source.file.parent, root, Path.cwd())), *sys.path])

    name = ".".join(parts)
    if name in sys.modules:
        name = f"_{name}"  # their file is named like a library that is in use
    spec = importlib.util.spec_from_loader(name, _Afresh(name, str(source.file)))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    with seeded():
        spec.loader.exec_module(module)
    if not hasattr(module, source.name):
        defined = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == name]
        raise unknown(
            f"{'scene' if source.kind == 'scene' else 'function'} in {source.file.name}", source.name, defined
        )
    return getattr(module, source.name)


def explained(error: BaseException, own_code: Container[str], folder: Path) -> Exception:
    """One line: the last place in the user's code that the error passed through, and the error."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = " ".join(str(error).split())
    if isinstance(error, SyntaxError) and error.filename:
        places, message = [*places, (error.filename, error.lineno)], error.msg
    if not isinstance(error, BadInput):
        message = f"{type(error).__name__}: {message}".removesuffix(": ")
    theirs = [f"{relative(Path(file), folder)}:{line}: " for file, line in places if file in own_code]
    return (BadInput if isinstance(error, BadInput) else Failure)("".join(theirs[-1:]) + message[:500])
