"""A CSV or TSV file, as a spreadsheet, pandas, R or NumPy saves it. Arrow does the parsing."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from duallyflat.diagrams.tables.table import Table, check_size
from duallyflat.errors import BadInput
from duallyflat.geometry import Array

_NUMBER = r"^[-−+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?\pZ?%?$"
_MAY_BE_THOUSANDS = r"^[-−+]?[1-9][0-9]{0,2},[0-9]{3}$"
_SAMPLE = 200  # rows that decide which columns hold numbers


class TextTable(Table):
    def __init__(self, text: str, file: str) -> None:
        self.file = file
        # Emptied lines keep their places, so that an error can name its line.
        text = re.sub(r"\n[ \t,;]+(?=\n)", "\n", f"\n{text}\n")[1:]
        text = re.sub(r"\A(\n*)(?:sep=.(?=\n)|# )", r"\1", text)  # Excel's hint, and NumPy's mark on a header
        head = [re.sub(r'"[^"]*"', '""', line[0]) for line in islice(re.finditer(".+", text), 20)]
        if not head:
            raise BadInput(f"{file} is empty")
        self._delimiter = next((d for d in "\t;,| " if 2 * sum(d in line for line in head) > len(head)), "\t")
        first, second = (line.count(self._delimiter) + 1 for line in (head * 2)[:2])
        check_size(file, text.count("\n") - 2, first)  # less the header, and the line that was added
        # R gives its row names no heading.
        if is_short := 2 <= first == second - 1 and head[1].startswith('"'):
            text = re.sub(r"\A\n*", rf"\g<0>{self._delimiter}", text)
        cells, lines = self._parsed(text, first + is_short)

        top = [column[0].as_py() for column in cells]
        numeric = [_is_numeric(column[1:_SAMPLE] if len(lines) > 1 else column) for column in cells]
        skip = int(self._is_header(cells, numeric, lines[0]))
        for place, column in enumerate(cells[1:] if skip else (), 1):
            if not top[place] and _is_filled(column).any():
                raise BadInput(
                    f"{file}: line {lines[0]} has no heading for column {place + 1}; "
                    "give it one, or if that line is a title, delete it"
                )
        self._cells, self._lines = [column[skip:] for column in cells], lines[skip:]
        super().__init__(file, top if skip else None, numeric, len(self._lines))

    def _parsed(self, text: str, width: int) -> tuple[list[Any], NDArray[np.intp]]:
        """The columns without empty rows, and the line on which each row starts."""
        names, ragged = [*map(str, range(width))], []

        def refuse(row: Any) -> str:
            ragged.append(row)
            return "error"

        try:
            found = csv.read_csv(
                pa.BufferReader(text.encode()),
                csv.ReadOptions(column_names=names, use_threads=False),
                csv.ParseOptions(
                    delimiter=self._delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=refuse,
                ),
                csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            if not ragged:
                raise BadInput(
                    f"{self.file} cannot be read as a table; look for a stray quotation mark"
                ) from None
            row, padded = ragged[0], f"\n{text}"
            line = padded.count("\n", 0, padded.find("\n" + row.text.rstrip("\n") + "\n") + 1) or row.number
            raise BadInput(
                f"{self.file}: line {line} has {row.actual_columns} cells and the first line has {width}; "
                "give every row the same columns, with no title or notes"
            ) from None
        breaks = np.ones(len(found), dtype=np.intp)
        for column in found.columns if '"' in text else ():
            breaks += _values(pc.count_substring(column, "\n"))
        cells = [pc.utf8_trim_whitespace(column) for column in found.columns]
        if not (filled := np.any([_is_filled(column) for column in cells], axis=0)).any():
            raise BadInput(f"{self.file} is empty")
        kept = pa.array(filled)
        return [column.filter(kept) for column in cells], (np.cumsum(breaks) - breaks + 1)[filled]

    def _is_header(self, cells: list[Any], numeric: list[bool], line: int) -> bool:
        """Whether the first row is mostly words, or counts the columns as pandas does."""
        above = [column for column, is_numeric in zip(cells, numeric, strict=True) if is_numeric]
        top = [column[0].as_py() for column in above]
        numbers = [text for text, column in zip(top, above, strict=True) if _is_number(column[:1])[0]]
        if len(numbers) < 2 or not all(text.isdecimal() and len(text) < 10 for text in numbers):
            return 2 * len(numbers) < len(top) or not top
        counts = [int(text) - place for place, text in enumerate(numbers)] == [int(numbers[0])] * len(numbers)
        below = [text for column in above if column[0].as_py() in numbers for text in column[1:4].to_pylist()]
        has_decimals = [bool(re.search("[.,]", text)) for text in below]
        if counts and top == ["0", "1"] and below and all(has_decimals):
            raise BadInput(
                f"{self.file}: line {line} may be a header or a point; name the columns, or write 0.0 and 1.0"
            )
        return 2 * len(numbers) < len(top) or (counts and len(top) > 2 and any(has_decimals))

    def numbers(self, columns: Sequence[int]) -> Array:
        cells = pa.chunked_array(
            [chunk for column in columns for chunk in self._cells[column].chunks], pa.string()
        )

        def refuse(faulty: NDArray[np.bool_], fault: str) -> None:
            if faulty.any():
                row, place = np.argwhere(faulty.reshape(len(columns), -1).T)[0]
                cell, name = self._cells[columns[place]][row].as_py(), self.names[columns[place]]
                shown = f"{cell!r:.40}" if cell else "nothing"
                raise BadInput(f"{self.place(row)} has {shown} in the column {name!r:.40}{fault}")

        refuse(~_is_number(cells), "; give a number with no unit or thousands separator")
        if (commas := _values(pc.match_substring(cells, ","))).any():
            points = _values(pc.match_substring(cells, "."))
            if points.any():
                rarer = min(points, commas, key=np.sum)
                refuse(rarer, ", and other cells have the other decimal sign; use no thousands separators")
            if self._delimiter != ";" and (_matches(cells, _MAY_BE_THOUSANDS) == commas).all():
                refuse(commas, ", with a decimal comma or a thousands separator; write a point or nothing")
        bare = pc.utf8_rtrim(cells, "% \xa0\u202f")
        values = _values(
            pc.cast(pc.replace_substring(pc.replace_substring(bare, ",", "."), "−", "-"), "double")
        )
        return np.where(_values(pc.ends_with(cells, "%")), values / 100, values).reshape(len(columns), -1).T

    def texts(self, column: int) -> NDArray[np.str_]:
        return _values(self._cells[column]).astype(str)

    def place(self, row: int) -> str:
        return f"{self.file}: line {self._lines[row]}"


def _values(column: Any) -> NDArray[Any]:
    return column.to_numpy()


def _matches(cells: Any, pattern: str) -> NDArray[np.bool_]:
    return _values(pc.match_substring_regex(cells, pattern))


def _is_number(cells: Any) -> NDArray[np.bool_]:
    return _matches(cells, _NUMBER)


def _is_filled(cells: Any) -> NDArray[np.bool_]:
    return _values(pc.binary_length(cells)) > 0


def _is_numeric(cells: Any) -> bool:
    """Whether half of what they hold is numbers. The rest is then a fault, and not a sign of labels."""
    return bool(2 * _is_number(cells).sum() >= max(1, _is_filled(cells).sum()))
