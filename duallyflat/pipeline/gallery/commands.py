"""The command that makes a file, byte for byte, when it is run in the manifest's folder."""

import json
import re
import shlex
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from duallyflat.diagrams.core import readers
from duallyflat.diagrams.core.catalog import topic_class
from duallyflat.diagrams.core.each import typed_each
from duallyflat.pipeline.config.shell import has_option, shell_command
from duallyflat.pipeline.spec.outputs import Output, VideoOutput
from duallyflat.pipeline.writers.listing import typed

_ROOTED = re.compile(r"""(^|["'\s,=:])(~\w*)?[/\\]\S|\.\.[/\\]""")  # a path out of the project


class _NeedsManifest(Exception):
    """The command line cannot say the same, or would show where the author keeps their files."""


def command_for(output: Output, build: Sequence[str]) -> str:
    """A command of its own where there is one, and else `build` for this file alone."""
    made = _movie_behind(output) or output
    settings: dict[str, Any] = made.settings() | made.given_edits | ({"each": made.each} if made.each else {})
    is_outside = settings.get("overlay", "").startswith("../") or any(
        map(_ROOTED.search, typed_each(made.each))
    )
    # A command would refuse a default's symbol that this picture lacks.
    is_typable = not is_outside and not any(new.is_optional for _, new in made.edits.notation)
    if made.command and is_typable and all(has_option(made.command, name) for name in settings):
        with suppress(_NeedsManifest, ValueError, TypeError):  # or a parameter cannot be typed
            return shell_command(made.command, _source(made), _parameters(made), settings, output.name)
    return build_command(build, output.name)


def build_command(build: Sequence[str], only: str) -> str:
    return shlex.join(["duallyflat", *build, "--only", only])


def _movie_behind(output: Output) -> Output | None:
    """A scene's movie that shares its run with subtitles is a copy of that part, unless it is an mp4."""
    for part in VideoOutput.among(output.parts.values()):
        if part.options.outlined and not part.options.rests and part.format == output.format != "mp4":
            return part
    return None


def _source(output: Output) -> str:
    if (source := output.source.as_typed(output.folder)).startswith("../"):
        raise _NeedsManifest
    return source


def _parameters(output: Output) -> list[tuple[str, str]]:
    texts = [(key, _text(output, key, value)) for key, value in output.params.items()]
    if any(not key.isidentifier() or not text.isprintable() or _ROOTED.search(text) for key, text in texts):
        raise _NeedsManifest
    return texts


def _text(output: Output, key: str, value: Any) -> str:
    """Text that is read back as the same value."""
    if output.source.kind == "figure":
        text = json.dumps(value, ensure_ascii=False)
        is_same = tomllib.loads(f"value = {text}")["value"] == value
    elif output.source.kind == "topic" and output.source.file:  # its readers are not known without running it
        text = typed(value)
        is_same = bool(text) and (isinstance(value, str | bool) or np.asarray(value).dtype.kind in "if")
    elif output.source.kind == "topic":
        declared = topic_class(output.source.name).parameters.get(key.lower())
        text, read = typed(value), declared.read if declared else readers.number  # or it is a constant
        is_same = read(text) == read(value)
    else:  # the user's own scene, whose topic is not known without running it
        text, is_same = typed(value), isinstance(value, str)
    if not is_same:
        raise _NeedsManifest
    return text
