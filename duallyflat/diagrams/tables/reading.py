"""Makes a Table of whatever a user gives for points."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from duallyflat.diagrams.core import readers
from duallyflat.diagrams.core.table_paths import public_name, table_path
from duallyflat.diagrams.tables.table import ArrayTable, Table, check_size
from duallyflat.errors import BadInput

MOST_BYTES = 500_000_000


def table_of(given: Any) -> Table:
    """From a file's path, a data frame, a dictionary of columns, an array, or rows as they are typed."""
    if path := table_path(given):
        return _read(path, public_name(path))
    if readers.is_frame(given):
        keys = list(given if isinstance(given, Mapping) else getattr(given, "column_names", given.columns))
        return ArrayTable([np.asarray(given[key]) for key in keys], [str(key) for key in keys], "")
    rows = given if isinstance(given, np.ndarray) else readers.table(given)
    if not isinstance(rows, np.ndarray) and len(sizes := sorted(set(map(len, rows)))) > 1:
        raise BadInput(f"some have {sizes[0]} numbers and some {sizes[-1]}; give each the same")
    return _from_array(np.asarray(rows), "")


def _read(path: Path, name: str) -> Table:
    if not path.is_file():
        raise BadInput(f"there is no file {path}; paths start from the manifest's folder, or the current one")
    if path.stat().st_size > MOST_BYTES:
        raise BadInput(f"{name} is larger than the limit of {MOST_BYTES // 10**6} MB; take a sample")
    if path.suffix.lower() == ".npy":
        try:
            array = np.lib.format.open_memmap(path, mode="r")  # which cannot unpickle
        except (ValueError, EOFError):
            raise BadInput(
                f"{name} is not an array of numbers; write it with numpy.save, as floats"
            ) from None
        return _from_array(array, name)
    try:
        return _from_text(path.read_text(encoding="utf-8-sig"), name)
    except UnicodeError:
        raise BadInput(f"{name} is not UTF-8 text; save it as CSV UTF-8") from None


@lru_cache(maxsize=1)  # a sweep or a drag makes the topic again and again
def _from_text(text: str, name: str) -> Table:
    from duallyflat.diagrams.tables.text_table import TextTable

    return TextTable(text, name)


def _from_array(array: NDArray[Any], file: str) -> Table:
    if fields := array.dtype.names:
        return ArrayTable([array[field] for field in fields], fields, file)
    if array.ndim not in (1, 2):
        raise BadInput(f"{file or 'the array'} has the shape {array.shape}; give one point in each row")
    array = array[:, None] if array.ndim == 1 else array
    check_size(file, *array.shape)
    return ArrayTable(list(array.T), None, file)
