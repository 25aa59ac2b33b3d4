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
        if settings.get(name) is True:
            words.append(f"--{name}")
        elif name in settings and key.spell:
            typed = key.spell(settings[name])
            words += [
                word
                for each in ([typed] if isinstance(typed, str) else typed)
                for word in (f"--{name}", each)
            ]
    return shlex.join([*words, "-o", target] if target else words)
