"""An output that is made in one go, with no parts."""

from dataclasses import replace
from pathlib import Path

from duallyflat.diagrams.core.themes import FONTS
from duallyflat.errors import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.config.settings import Settings
from duallyflat.pipeline.spec.outputs import (
    DATA_FORMATS,
    MOVIE_FORMATS,
    DataOutput,
    FigureOutput,
    Output,
    VideoOutput,
)
from duallyflat.pipeline.spec.video_options import VideoOptions

_CONFIG_FILES = {"scene": "manim.cfg", "figure": "matplotlibrc"}


def plain_output(asset: str, format: str, settings: Settings, folder: Path) -> Output:
    source, params = settings.source, settings.params or {}
    inputs = tuple(settings.inputs or ())
    if source.file:
        inputs += (source.file, source.file.with_name(_CONFIG_FILES[source.kind]))
    if format in DATA_FORMATS:
        return DataOutput(asset, format, source, params, None, folder, inputs)
    if settings.font and settings.font not in FONTS:
        inputs += (Path(settings.font),)
    if format in (*MOVIE_FORMATS, "beats") or (format == "png" and png_is_of_scene(settings)):
        inputs += (settings.script.path,) if settings.script else ()
        return VideoOutput(asset, format, source, params, _video_options(format, settings), folder, inputs)
    if source.kind != "topic":
        settings = replace(settings, panels=None, without=None, letters=None)
    return FigureOutput(
        asset, format, source, params, settings.figure_options(FigureOptions()), folder, inputs
    )


def png_is_of_scene(settings: Settings) -> bool:
    """Whether a png is a still or a contact sheet, and not the figure."""
    return bool(settings.scene or (settings.topic and (settings.still or settings.sheet)))


def _video_options(format: str, settings: Settings) -> VideoOptions:
    """Without the settings that the format has no use for, so that they leave its fingerprint alone."""
    is_own_scene = settings.source.kind == "scene"
    options = settings.applied_to(VideoOptions(), keeps_shape=bool(is_own_scene and settings.keeps_shape))
    if format != "png":
        if settings.transparent and format not in ("mov", "webm"):
            raise BadInput(f"transparent: {format} has no alpha channel; use mov or webm")
        return replace(options, still=None, sheet=False)
    if settings.sheet:
        return replace(options, still=None, transparent=False)
    still = None if settings.still == "last" else settings.still
    # The state of a user's scene may depend on the frame rate, even in a still.
    return replace(options, still=still, beats=None, fps=options.fps if is_own_scene else None)
