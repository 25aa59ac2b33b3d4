"""Checks that need heavy imports, made before anything renders and only for what is to be rendered."""

import importlib.metadata
import importlib.util
import shlex
import sys
from collections.abc import Sequence

from duallyflat.diagrams.catalog import load_topic
from duallyflat.diagrams.parameters import blame
from duallyflat.figures.venues import Paper
from duallyflat.pipeline.lectures.telling import Telling
from duallyflat.pipeline.outputs import Output
from duallyflat.pipeline.screen import Screen

_EXTRAS = {
    "video": ("videos need", ("manim", "av"), ", and on Linux the Cairo and Pango headers"),
    "voice": ("a voice needs", ("piper", "huggingface_hub"), ""),
}


def check(output: Output) -> None:
    if output.format == "tex":
        from duallyflat.figures.captions import check_stem

        check_stem(output.asset)
    if font := _font_of(output):
        from duallyflat.layout.typeset import TIMES, typeface

        with blame("font"):
            typeface(font, TIMES)
    if output.source.kind == "topic":
        load_topic(output.source.name, output.params)
    screen = output.settings
    if not isinstance(screen, Screen) or output.source.file or missing_extra(output):
        return
    if screen.still or screen.beats or screen.wording:
        from duallyflat.pipeline.manim_import import import_manim

        import_manim(None)
        from duallyflat.pipeline.video_files import scene_class

        film = scene_class(output).film()
        screen.chosen(film.beats)
        film.check_words()


def check_all(outputs: Sequence[Output]) -> None:
    """The outputs and their parts, each once."""
    checked = set()
    for output in outputs:
        kind = "lecture" if getattr(output.settings, "title", None) else "asset"
        with blame("gallery" if output.source.kind == "gallery" else f"{kind} {output.asset!r}"):
            check(output)
            for key, part in output.parts.items():
                if part.asset not in checked:
                    checked.add(part.asset)
                    with blame(key.rpartition(".")[0] or "title"):
                        check(part)


def _font_of(output: Output) -> str | None:
    settings = output.settings
    if isinstance(settings, Paper):
        return settings.look.font
    return settings.font if isinstance(settings, Screen | Telling) else None


def missing_extra(output: Output) -> str | None:
    """How to install what the output needs, if that is not there."""
    needs = {
        "video": output.needs_manim,
        "voice": isinstance(output.settings, Telling) and bool(output.settings.voice),
    }
    for extra, (what, modules, besides) in _EXTRAS.items():
        if needs[extra] and not all(map(importlib.util.find_spec, modules)):
            requirements = importlib.metadata.requires("duallyflat") or []
            wanted = [
                name.strip() for name, _, when in (r.partition(";") for r in requirements) if extra in when
            ]
            command = shlex.join([sys.executable, "-m", "pip", "install", *wanted])
            return f"{what} duallyflat[{extra}]{besides}. Run: {command}"
    return None
