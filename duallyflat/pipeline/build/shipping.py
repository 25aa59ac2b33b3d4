"""Writes a Python object, such as a notebook's function, as a file that workers load like any other."""

import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

import cloudpickle

from duallyflat.diagrams.atlases import ATLASES
from duallyflat.errors import BadInput

_MODULE = """\
import pickle as _pickle
import sys as _sys

_sys.path[:0] = {path!r}
with open(__file__.removesuffix("py") + "pickle", "rb") as _file:
    {name} = _pickle.load(_file)
"""


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Also for local functions that are wrapped by `functools.cache` or by `numpy.errstate`."""

    def reducer_override(self, value: Any) -> Any:
        for index, each in enumerate(_shared()):
            if each is value:
                return _shared_at, (index,)
        if isinstance(value, ContextVar):
            for module in list(sys.modules.values()):
                for name, each in list(getattr(module, "__dict__", {}).items()):
                    if each is value:
                        return getattr, (module, name)
        if isinstance(value, type(cache(int))) and "<locals>" in getattr(value, "__qualname__", "<locals>"):
            return cache, (value.__wrapped__,)
        return super().reducer_override(value)


@cache
def _shared() -> list[object]:
    """What the atlases' classes hold. It is compared by identity, so a copy would not do."""
    return [
        each
        for atlas in ATLASES.values()
        for each in (atlas.family, *atlas.family.charts.values(), atlas.home, *atlas.displays)
    ]


def _shared_at(index: int) -> object:
    return _shared()[index]


@contextmanager
def shipped(value: object) -> Iterator[str]:
    """Yields "file.py:name", which holds for the length of the block."""
    name = getattr(getattr(value, "func", value), "__name__", "")
    name = name if name.isidentifier() else "plot"
    with tempfile.TemporaryDirectory(prefix="duallyflat-") as folder:
        module = Path(folder, "_shipped.py")
        module.write_text(
            _MODULE.format(path=[str(Path(each).absolute()) for each in sys.path], name=name), "utf-8"
        )
        with module.with_suffix(".pickle").open("wb") as file:
            try:
                _Pickler(file).dump(value)
            except (pickle.PicklingError, TypeError, AttributeError) as error:
                raise BadInput(
                    f"{name} cannot be sent to the processes that render it ({error}); "
                    f'put it in a file, and give "file.py:{name}"'
                ) from None
        yield f"{module}:{name}"
