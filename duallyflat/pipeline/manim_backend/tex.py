"""Makes Manim's TeX errors name their cause, since its logs go with the scratch folder."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from manim.utils import tex_file_writing


def explain_tex_errors() -> None:
    """For the rest of the process."""
    for name in ("compile_tex", "convert_to_svg"):
        setattr(tex_file_writing, name, _explained(getattr(tex_file_writing, name)))


def _explained(step: Callable[..., Path]) -> Callable[..., Path]:
    def run(file: Path, *args: Any, **options: Any) -> Path:
        try:
            return step(file, *args, **options)
        except FileNotFoundError as error:
            raise FileNotFoundError(
                f"Tex and MathTex need the program `{error.filename}`, which is not on the PATH;"
                " install TeX Live or MacTeX with dvisvgm, or use Text"
            ) from None
        except (ValueError, IndexError):  # Manim's own reading of the log can fail too
            if cause := _first_error(file.with_suffix(".log")):
                raise ValueError(f"TeX: {cause}") from None
            raise

    return run


def _first_error(log: Path) -> str | None:
    """TeX starts an error with "!", and then shows its source up to the fault after "l." and a number.

    In an environment such as align, which is how MathTex sets a formula, it first shows the "<argument>".
    """
    text = log.read_text(encoding="utf-8", errors="replace") if log.is_file() else ""
    error = re.search(r"^! ?(.+(?:\n(?!l\.\d|[<!]|Type ).+)*)", text, re.MULTILINE)
    if not error:
        return None
    place = re.search(r"^(?:l\.\d+|<argument>) +(\S.*)", text[error.end() :], re.MULTILINE)
    return error[1].rstrip(". ") + (f", at `{place[1].strip()}`" if place else "")
