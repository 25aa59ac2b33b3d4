"""Loads a scene or function from the user's file."""

import importlib
import importlib.util
import random
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from duallyflat.errors import unknown
from duallyflat.pipeline.spec.outputs import Source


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
