"""Reads the TOML files that users write."""

import re
import tomllib
from pathlib import Path
from typing import Any

from duallyflat.errors import BadInput

MOST_BYTES = 8_000_000


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MOST_BYTES:
        raise BadInput(f"it is larger than the limit of {MOST_BYTES // 10**6} MB")
    try:
        return tomllib.loads(_mended(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise BadInput("it is not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "; write text that has backslashes in 'single quotes'" * ("Unescaped" in str(error))
        raise BadInput(f"it is not valid TOML: {error}{hint}") from None


def as_table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(f"expected a table of keys and values, not {value!r:.40}")
    return value


def _mended(text: str) -> str:
    """Two slips that TOML forbids: pasted no-break spaces, and no quotes in [assets.géodésiques]."""
    header = r"""^([ \t]*\[[ \t]*(?:\w+[ \t]*\.[ \t]*)??)([^\s.\]"']*[^\x00-\x7f][^\s.\]"']*)"""
    return re.sub(header, r"\1'\2'", text.replace("\xa0", " "), flags=re.MULTILINE)
