"""Checks that need heavy imports, made before anything renders and only for what is to be rendered."""

import importlib.metadata
import importlib.util
import shlex
import sys

from duallyflat.diagrams.catalog import load_topic
from duallyflat.diagrams.parameters import blame
from duallyflat.figures.venues import Paper
from duallyflat.pipeline.outputs import Output
from duallyflat.pipeline.screen import Screen


def check(output: Output) -> None:
    if output.format == "tex":
        from duallyflat.figures.captions import check_stem

        check_stem(output.asset)
    if font := _font_of(output):
        from duallyflat.layout.typeset import TIMES, typeface

        with blame("font"):
            typeface(font, TIMES)
    if output.source.kind != "topic":
        return
    load_topic(output.source.name, output.params)
    screen = output.settings
    if isinstance(screen, Screen) and (screen.still or screen.beats) and not missing_extra(output):
        from duallyflat.pipeline.manim_import import import_manim

        import_manim(None)
        from duallyflat.pipeline.video_files import scene_class

        screen.chosen(scene_class(output).film().beats)


def _font_of(output: Output) -> str | None:
    settings = output.settings
    return settings.look.font if isinstance(settings, Paper) else settings.font if settings else None


def missing_extra(output: Output) -> str | None:
    """How to install what a video needs, if this output is one and that is not there."""
    if not isinstance(output.settings, Screen) or all(map(importlib.util.find_spec, ("manim", "av"))):
        return None
    requirements = importlib.metadata.requires("duallyflat") or []
    wanted = [line.partition(";")[0].strip() for line in requirements if "video" in line]
    command = shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return f"videos need duallyflat[video], and on Linux the Cairo and Pango headers. Run: {command}"
