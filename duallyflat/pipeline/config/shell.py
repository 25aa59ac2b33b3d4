"""Writes settings as the shell command that gives them."""

import shlex
from collections.abc import Iterable, Mapping

from duallyflat.pipeline.config.settings import KEYS


def has_option(command: str, name: str) -> bool:
    """Whether `shell_command` can give this setting."""
    return name in KEYS and command in KEYS[name].help and KEYS[name].spell is not None


def shell_command(
    command: str,
    source: str,
    params: Iterable[tuple[str, str]],
    settings: Mapping[str, object],
    target: str | None = None,
) -> str:
    """`params` are as they are typed, and `settings` are in their normal form."""
    words = ["duallyflat", command, source]
    for name, text in params:
        words += ["-s", f"{name}={text}"]
    for name, key in KEYS.items():
        if name in settings and key.spell:
            words += [f"--{name}"] if settings[name] is True else [f"--{name}", key.spell(settings[name])]
    return shlex.join([*words, "-o", target] if target else words)
