"""Imports Manim so that it reads the one manim.cfg that it should, and no other."""

import contextlib
import os
import sys
import warnings
from pathlib import Path

_NO_SETTINGS = Path(__file__).parent


def import_manim(folder: Path | None) -> None:
    """As it is imported, Manim reads its settings from the home folder and from the current one."""
    if "manim" in sys.modules:
        return
    home = str(Path.home())
    with contextlib.chdir(folder or _NO_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Couldn't find ffmpeg")  # pydub's, which reads WAV files without it
        os.environ["HOME"] = str(_NO_SETTINGS)
        try:
            import manim  # noqa: F401
        finally:
            os.environ["HOME"] = home
