"""Reads the TOML files that users write."""

import re
import tomllib
from pathlib import Path
from typing import Any

from duallyflat.errors import BadInput
from duallyflat.pipeline.config.toml_errors import explained

MOST_BYTES = 8_000_000

# In double quotes TOML reads \theta as a tab and "heta". These escapes are taken for such mistakes.
_MISREAD = r"""\\(?:
    [bfe] | [tr][a-z] | rV
    # A \n before a word is a line break, unless it opens a TeX command, a file's name or a drive's folder.
    | n(?:u|e|eg|eq|i|ot|otin|orm|mid|sim|cong|[lg]eq|less|gtr|atural|[ew]arrow|eg[a-z]*space)(?![^\W\d_])
    | n(?:abla|ew|parallel|exists|equiv|approx|su[bp]set|icefrac|[lL]eft[ar]|[rR]ighta|[vV][dD]ash)
    | no(?:indent|limits|number|rmal) | n[a-z]+[{^] | [tnr][\w-]*\.[a-z][a-z\d]{1,3}\b
    | (?<=\b[A-Z]:\\)[tnr][a-z\d]
)"""
_MISREAD_ESCAPES = re.compile(rf"\\\\ | {_MISREAD}", re.VERBOSE)
_FORMULAS = re.compile(r'\$[^$"\n]+\$(?!\d)')
# [0,5, 1] would be three numbers. Commas with and without a space in one list are taken for decimal commas.
_DECIMAL_COMMAS = re.compile(r"(?<=\[)(?=[^\[\]]*\d,\d) *-?\d+(?:,\d+)?(?:, +-?\d+(?:,\d+)?)+ *\]")


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MOST_BYTES:
        raise BadInput(f"it is larger than the limit of {MOST_BYTES // 10**6} MB")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput("it is not UTF-8 text; save it as UTF-8") from None
    return _strictly_parsed(text)


class TypedText(str):
    """A value from the command line, which is not read until it is known what it is for."""


def typed_value(text: str) -> object:
    """A value from the command line, as a manifest would give it: 3, [1, 2], true, or else text."""
    try:
        tomllib.loads(f"value = {text}")
    except tomllib.TOMLDecodeError:
        return text
    return _strictly_parsed(f"value = {text}")["value"]


def _strictly_parsed(text: str) -> dict[str, Any]:
    tables = _parsed(text, text, "it is not valid TOML")
    if (strict := _with_mistakes_marked(text)) != text:
        _parsed(strict, text, "TOML would misread it")
    return tables


def _parsed(text: str, as_typed: str, fault: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise BadInput("its TOML is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{fault} at {explained(str(error), as_typed)}") from None


def _with_mistakes_marked(text: str) -> str:
    r"""A copy with \T for \t, and 0;5 for 0,5. The parser refuses those just where they would be misread."""

    def spoiled(escape: re.Match[str]) -> str:
        return escape[0][:2].upper() + escape[0][2:]

    text = _FORMULAS.sub(
        lambda formula: re.sub(r"\\\\|\\(?:t|r(?!\\n)|n[A-Za-z])", spoiled, formula[0]), text
    )
    text = _DECIMAL_COMMAS.sub(lambda numbers: re.sub(r",(?=\d)", ";", numbers[0]), text)
    return _MISREAD_ESCAPES.sub(spoiled, text)
