"""Checks that need the geometry, made before anything renders and only for what is to be rendered."""

import importlib.metadata
import importlib.util
import shlex
import sys

from duallyflat.diagrams.catalog import load_topic
from duallyflat.diagrams.parameters import blame
from duallyflat.pipeline.outputs import Output
from duallyflat.pipeline.screen import Screen


def check(output: Output) -> None:
    if output.source.kind != "topic":
        return
    load_topic(output.source.name, output.params)
    if isinstance(output.settings, Screen) and output.settings.still and not missing_extra(output):
        from duallyflat.pipeline.manim_import import import_manim

        import_manim(None)
        from duallyflat.pipeline.video_files import scene_class, still_time

        with blame("still"):
            still_time(scene_class(output).film(), output.settings.still)


def missing_extra(output: Output) -> str | None:
    """How to install what a video needs, if this output is one and that is not there."""
    if not isinstance(output.settings, Screen) or all(map(importlib.util.find_spec, ("manim", "av"))):
        return None
    requirements = importlib.metadata.requires("duallyflat") or []
    wanted = [line.partition(";")[0].strip() for line in requirements if "video" in line]
    command = shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return f"videos need duallyflat[video], and on Linux the Cairo and Pango headers. Run: {command}"
