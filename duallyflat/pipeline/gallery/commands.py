"""The command that makes a file, byte for byte, when it is run in the manifest's folder."""

import json
import re
import shlex
import tomllib
from collections.abc import Sequence
from typing import Any

from duallyflat.diagrams.core.catalog import topic_class
from duallyflat.diagrams.core.themes import Look
from duallyflat.errors import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.dependencies.fingerprints import relative
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.video_options import QUALITIES, VideoOptions
from duallyflat.pipeline.writers.listing import typed

_ROOTED = re.compile(r"""(^|["'\s,=:])(~\w*)?[/\\]\S|\.\.[/\\]""")  # a path out of the project


class _NeedsManifest(Exception):
    """No options of the command line say the same, or they would show where the author keeps their files."""


def command_for(output: Output, build: Sequence[str]) -> str:
    """A command of its own where there is one, and else `build` for this file alone."""
    made = _movie_behind(output) or output
    try:
        verb, options = _verb_and_options(made)
        words = [verb, _source(made), *_parameters(made), *options, "-o", output.name]
    except _NeedsManifest:
        words = [*build, "--only", output.name]
    return shlex.join(["duallyflat", *words])


def _movie_behind(output: Output) -> Output | None:
    """A scene's movie that shares its run with subtitles is a copy of that part."""
    for part in output.parts.values():
        screen = part.settings
        if (
            isinstance(screen, VideoOptions)
            and screen.outlined
            and not screen.rests
            and part.format == output.format
        ):
            return part
    return None


def _source(output: Output) -> str:
    source = output.source
    if source.file is None:
        return source.name
    path = relative(source.file, output.folder)
    if path.startswith("../"):
        raise _NeedsManifest
    return f"{'./' * path.startswith(('-', '~'))}{path}:{source.name}"


def _verb_and_options(output: Output) -> tuple[str, list[str]]:
    match output.settings:
        case None:
            return "data", []
        case FigureOptions(look=Look(colours=(), font=None)) as paper:
            usual = FigureOptions()
            return "figure", _options(
                venue=paper.venue != usual.venue and paper.venue,
                width=paper.width != usual.width and paper.width,
                theme=paper.look != usual.look and paper.look.theme,
                panels=",".join(paper.panels),
                without=",".join(paper.without),
                letters=paper.letters,
                outlines=paper.outlines,
                usetex=paper.usetex,
            )
        case VideoOptions(colours=(), font=None, wording=None) as screen:
            quality = next((letter for letter, each in QUALITIES.items() if each[:2] == screen.size), None)
            is_usual = quality and screen.fps == QUALITIES[quality].fps
            # To a user's scene, a quality and its size are not the same.
            if not (screen.keeps_shape if output.source.file else is_usual):
                quality = None
            return "video", _options(
                quality=quality,
                size=not quality and screen.size and "{}x{}".format(*screen.size),
                fps=not (quality and is_usual) and screen.fps,
                theme=screen.theme,
                transparent=screen.transparent,
                still=screen.still,
                beats=screen.beats and f"{screen.beats[0]}-{screen.beats[1] or ''}",
                sheet=screen.sheet,
            )
    raise _NeedsManifest


def _options(**values: object) -> list[str]:
    given = ([f"--{name}"] + [str(value)] * (value is not True) for name, value in values.items() if value)
    return [word for option in given for word in option]


def _parameters(output: Output) -> list[str]:
    words = []
    for key, value in output.params.items():
        text = _text(output, key, value)
        if not key.isidentifier() or not text.isprintable() or _ROOTED.search(text):
            raise _NeedsManifest
        words += ["-s", f"{key}={text}"]
    return words


def _text(output: Output, key: str, value: Any) -> str:
    """Text that is read back as the same value."""
    try:
        if output.source.kind == "figure":
            text = json.dumps(value, ensure_ascii=False)
            is_same = tomllib.loads(f"value = {text}")["value"] == value
        elif output.source.kind == "topic":
            text, read = typed(value), topic_class(output.source.name).parameters[key.lower()].read
            is_same = read(text) == read(value)
        else:  # the user's own scene, whose topic is not known without running it
            text, is_same = typed(value), isinstance(value, str)
    except (BadInput, ValueError, TypeError):
        raise _NeedsManifest from None
    if not is_same:
        raise _NeedsManifest
    return text
