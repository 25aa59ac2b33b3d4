"""Loads a scene or function from the user's file, and says where their code went wrong."""

import importlib
import importlib.util
import random
import sys
import traceback
from collections.abc import Collection
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, Self

from duallyflat.errors import BadInput, unknown
from duallyflat.pipeline.dependencies.fingerprints import Dependencies
from duallyflat.pipeline.dependencies.tracing import Tracer
from duallyflat.pipeline.spec.outputs import Source
from duallyflat.pipeline.spec.portable import relative


class Explanation(str):
    """An error's message, with the dependencies up to the error. A change in any of them may mend it."""

    uses: Dependencies | None

    def __new__(cls, text: str, uses: Dependencies | None = None) -> Self:
        made = super().__new__(cls, text)
        made.uses = uses
        return made


def uses_before(error: Exception) -> Dependencies | None:
    return next((each.uses for each in error.args if isinstance(each, Explanation)), None)


def load(source: Source) -> Any:
    """Runs the file, which can import what is beside it, in its package, or in the current folder."""
    import numpy as np

    assert source.file
    random.seed(0)
    np.random.seed(0)
    root, parts = source.file.parent, [source.file.stem]
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, parts = root.parent, [root.name, *parts]
    sys.path[:0] = dict.fromkeys(map(str, (source.file.parent, root, Path.cwd())))

    name = ".".join(parts)
    if name in sys.modules:
        name = f"_{name}"  # their file is named like a library that is in use
    spec = importlib.util.spec_from_loader(name, SourceFileLoader(name, str(source.file)))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not callable(getattr(module, source.name, None)):
        defined = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == name]
        raise unknown(
            f"{'scene' if source.kind == 'scene' else 'function'} in {source.file.name}", source.name, defined
        )
    return getattr(module, source.name)


def explain(error: BaseException, own_code: Collection[str], folder: Path) -> str:
    """One line: the last place in the user's code that the error passed through, and the error."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = " ".join(str(error).split())
    if isinstance(error, SyntaxError) and error.filename:
        places, message = [*places, (error.filename, error.lineno)], error.msg
    if isinstance(error, ModuleNotFoundError) and error.name and Tracer.current and Tracer.current.audit:
        Tracer.current.audit.note_missing_module(error.name)  # a library, such as pickle, may have asked
    if not isinstance(error, BadInput):
        message = f"{type(error).__name__}: {message}".removesuffix(": ")
    theirs = [f"{relative(Path(file), folder)}:{line}: " for file, line in places if file in own_code]
    return Explanation(
        "".join(theirs[-1:]) + message[:500], Tracer.current.uses() if Tracer.current else None
    )
