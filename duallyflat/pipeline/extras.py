"""Says how to install an extra that is not there."""

import importlib.util
import shlex
import sys

_EXTRAS = {
    "video": ("videos need", ("manim", "av"), ", and on Linux the Cairo and Pango headers"),
    "voice": ("a voice needs", ("piper", "huggingface_hub"), ""),
    "cluster": ("--scheduler needs", ("distributed",), ""),
}


def lacking(extra: str) -> str | None:
    """The command names the libraries themselves, so it works wherever duallyflat came from."""
    what, modules, besides = _EXTRAS[extra]
    if all(map(importlib.util.find_spec, modules)):
        return None
    from importlib.metadata import requires

    requirements = (each.partition(";") for each in requires("duallyflat") or [])
    wanted = [name.strip() for name, _, when in requirements if extra in when]
    command = shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return f"{what} duallyflat[{extra}]{besides}. Run: {command}"
