"""An output that is made in one go, from the settings that `read_settings` gives."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from duallyflat.diagrams.core.themes import FONTS, Look
from duallyflat.errors import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.spec.outputs import DATA_FORMATS, MOVIE_FORMATS, Output, Source
from duallyflat.pipeline.spec.video_options import VideoOptions

_SETTINGS_FILES = {"scene": "manim.cfg", "figure": "matplotlibrc"}
_LOOK = ("theme", "colours", "font", "wording")


def source_of(settings: Mapping[str, Any]) -> Source:
    sources: list[Source] = [settings[kind] for kind in ("topic", "scene", "figure") if kind in settings]
    if len(sources) != 1:
        raise BadInput("give exactly one of the keys topic, scene and figure")
    return sources[0]


def plain_output(asset: str, kind: str, settings: Mapping[str, Any], folder: Path) -> Output:
    source = source_of(settings)
    medium = _medium(kind, source, settings)
    inputs = list(settings.get("inputs", []))
    if source.file:
        inputs += [source.file, source.file.with_name(_SETTINGS_FILES[source.kind])]
    if medium and settings.get("font") not in (None, *FONTS):
        inputs.append(Path(settings["font"]))
    if isinstance(medium, VideoOptions) and settings.get("script"):
        inputs.append(settings["script"].path)
    return Output(asset, kind, source, settings.get("params", {}), medium, folder, tuple(inputs))


def _medium(kind: str, source: Source, settings: Mapping[str, Any]) -> FigureOptions | VideoOptions | None:
    def given(*keys: str) -> dict[str, Any]:
        return {key: settings[key] for key in keys if key in settings}

    if kind in DATA_FORMATS:
        return None
    # The state of a user's scene may depend on the frame rate, even in a still.
    own = ("fps", "keeps_shape", "outlined", "rests") if source.kind == "scene" else ()
    if kind == "png" and settings.get("sheet") and source.kind != "figure":
        return VideoOptions(**given("size", "fps", "sheet", "beats", *own, *_LOOK))
    if kind == "png" and (source.kind == "scene" or ("still" in settings and source.kind == "topic")):
        return VideoOptions(**given("size", "transparent", "still", *own, *_LOOK))
    if kind in (*MOVIE_FORMATS, "beats"):
        if settings.get("transparent") and kind not in ("mov", "webm"):
            raise BadInput(f"transparent: {kind} has no alpha channel; use mov or webm")
        return VideoOptions(**given("size", "fps", "transparent", "beats", *own, *_LOOK))
    look = Look(settings.get("theme", "light"), **given("colours", "font"))
    parts = given("panels", "without", "letters") if source.kind == "topic" else {}
    return FigureOptions(look=look, **given("venue", "width", "outlines", "usetex"), **parts)
