"""What duallyflat and its extras require, and how to install an extra that is not there."""

import importlib.util
import re
import shlex
import sys
from contextlib import suppress
from functools import cache

_EXTRAS = {
    "video": (
        "videos need",
        ("manim", "av", "typst", "math_core", "mdit_py_plugins", "yaml"),
        ", and on Linux the Cairo and Pango headers",
    ),
    "voice": ("a voice needs", ("piper", "huggingface_hub"), ""),
    "cluster": ("--scheduler needs", ("distributed",), ""),
}


def lacking(*extras: str) -> str | None:
    """How to install the first extra that is missing. It names the libraries, so it works for any install."""
    missing = [extra for extra in sorted(extras) if not all(map(importlib.util.find_spec, _EXTRAS[extra][1]))]
    if not missing:
        return None
    from importlib.metadata import requires

    extra = missing[0]
    what, _, besides = _EXTRAS[extra]
    requirements = (each.partition(";") for each in requires("duallyflat") or [])
    wanted = [name.strip() for name, _, when in requirements if extra in when]
    command = shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return f"{what} duallyflat[{extra}]{besides}. Run: {command}"


@cache
def required(extras: tuple[str, ...]) -> set[str]:
    """All that installing duallyflat with these extras has brought; nothing, if it is not installed."""
    from importlib.metadata import PackageNotFoundError, requires

    from packaging.requirements import Requirement

    seen: set[tuple[str, str]] = set()

    def follow(name: str, *wanted: str) -> None:
        with suppress(PackageNotFoundError):
            for extra in (each for each in ("", *wanted) if (name, each) not in seen):
                needs = requires(name) or []
                seen.add((name, extra))
                for need in map(Requirement, needs):
                    if not need.marker or need.marker.evaluate({"extra": extra}):
                        follow(plain_name(need.name), *need.extras)

    follow("duallyflat", *extras)
    return {name for name, _ in seen}


def plain_name(library: str) -> str:
    return re.sub(r"[-_.]+", "-", library).lower()
