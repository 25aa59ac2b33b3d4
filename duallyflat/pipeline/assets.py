"""Reads an asset's settings, from a manifest or the command line, as the outputs that they ask for."""

import glob
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from duallyflat.diagrams.catalog import topic_named
from duallyflat.diagrams.parameters import blame
from duallyflat.diagrams.themes import FONTS, Look
from duallyflat.errors import BadInput, unknown
from duallyflat.figures.venues import Paper, checked_venue, checked_width
from duallyflat.pipeline.outputs import DATA_FORMATS, FORMATS, MOVIE_FORMATS, Kind, Output, Source
from duallyflat.pipeline.screen import Screen, checked_beats, checked_fps, checked_quality, checked_size

_SPELLINGS = {"colors": "colours", "format": "formats", "input": "inputs"}
_SETTINGS_FILES = {"scene": "manim.cfg", "figure": "matplotlibrc"}


def read_settings(table: object, folder: Path, *, shared: bool = False) -> dict[str, Any]:
    """Each value checked and in its normal form. `shared` settings are defaults for many assets."""
    readers: dict[str, Callable[[Any], object]] = {
        "formats": _formats,
        "inputs": lambda patterns: _inputs(patterns, folder),
        "venue": lambda name: checked_venue(_text(name)),
        "width": lambda width: checked_width(str(width)),
        "outlines": _flag,
        "usetex": _flag,
        "theme": _theme,
        "colours": _colours,
        "font": lambda font: _font(font, folder),
        "quality": checked_quality,
        "size": checked_size,
        "fps": checked_fps,
        "transparent": _flag,
    }
    if not shared:
        readers |= {
            "topic": lambda name: Source("topic", topic_named(_text(name))),
            "scene": lambda spec: _own_source("scene", _text(spec), folder),
            "figure": lambda spec: _own_source("figure", _text(spec), folder),
            "params": as_table,
            "still": _beat,
            "beats": checked_beats,
            "sheet": _flag,
        }
    settings: dict[str, Any] = {}
    for typed, value in as_table(table).items():
        key = _SPELLINGS.get(typed.lower(), typed.lower())
        if key not in readers:
            raise unknown("key", typed, readers)
        if key in settings:
            raise BadInput(f"{key} is given twice")
        with blame(key):
            settings[key] = readers[key](value)
    # A quality is a size and a rate, so that whichever is set nearer the asset wins.
    if quality := settings.pop("quality", None):
        settings = {"size": quality[:2], "fps": quality.fps} | settings
    return settings


def outputs_of(asset: str, settings: Mapping[str, Any], folder: Path) -> list[Output]:
    """One output for each format, given settings from `read_settings`."""
    sources: list[Source] = [settings[kind] for kind in FORMATS if kind in settings]
    if len(sources) != 1:
        raise BadInput("give exactly one of the keys topic, scene and figure")
    (source,) = sources
    outputs = []
    for kind in settings.get("formats", ["mp4" if source.kind == "scene" else "pdf"]):
        if kind not in FORMATS[source.kind]:
            raise BadInput(
                f"formats: a {source.kind} has no {kind}; choose from {', '.join(FORMATS[source.kind])}"
            )
        medium = _medium(kind, source, settings)
        inputs = list(settings.get("inputs", []))
        if source.file:
            inputs += [source.file, source.file.with_name(_SETTINGS_FILES[source.kind])]
        if medium and settings.get("font") not in (None, *FONTS):
            inputs.append(Path(settings["font"]))
        outputs.append(Output(asset, kind, source, settings.get("params", {}), medium, folder, tuple(inputs)))
    screens = {output.format: output.settings for output in outputs if isinstance(output.settings, Screen)}
    if "still" in settings and settings.get("sheet"):
        raise BadInput("still: a png is a still or a sheet; for a sheet of some beats, give `beats`")
    if (
        key := "still" if "still" in settings else settings.get("sheet") and "sheet"
    ) and "png" not in screens:
        raise BadInput(f"{key}: a {key} is a png of a topic or a scene; ask for that format")
    if "beats" in settings and not any(screen.beats for screen in screens.values()):
        raise BadInput("beats: only a movie or a sheet has them; for a png of one beat, give `still`")
    return outputs


def _medium(kind: str, source: Source, settings: Mapping[str, Any]) -> Paper | Screen | None:
    def given(*keys: str) -> dict[str, Any]:
        return {key: settings[key] for key in keys if key in settings}

    if kind in DATA_FORMATS:
        return None
    if kind == "png" and settings.get("sheet") and source.kind != "figure":
        return Screen(**given("size", "fps", "sheet", "beats", "theme", "colours", "font"))
    if kind == "png" and (source.kind == "scene" or ("still" in settings and source.kind == "topic")):
        return Screen(**given("size", "transparent", "still", "theme", "colours", "font"))
    if kind in MOVIE_FORMATS:
        if settings.get("transparent") and kind not in ("mov", "webm"):
            raise BadInput(f"transparent: {kind} has no alpha channel; use mov or webm")
        return Screen(**given("size", "fps", "transparent", "beats", "theme", "colours", "font"))
    look = Look(settings.get("theme", "light"), **given("colours", "font"))
    return Paper(look=look, **given("venue", "width", "outlines", "usetex"))


def as_table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(f"expected a table of keys and values, not {value!r:.40}")
    return value


def path_in(folder: Path, typed: object) -> Path:
    """A path as typed in a manifest, perhaps on Windows."""
    return folder / Path(_text(typed).replace("\\", "/")).expanduser()


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise BadInput(f"expected text in quotes, not {value!r:.40}")
    return value.strip()


def _texts(value: object) -> list[str]:
    return [_text(item) for item in (value if isinstance(value, list) else [value])]


def _flag(value: object) -> bool:
    if str(value).strip().lower() not in ("true", "false"):
        raise BadInput(f"expected true or false, not {value!r:.40}")
    return str(value).strip().lower() == "true"


def _beat(value: object) -> int | None:
    text = str(value).strip().lower()
    if not re.fullmatch(r"last|[1-9]\d{0,5}", text):
        raise BadInput(f'expected the number of a beat, counting from 1, or "last", not {value!r:.40}')
    return None if text == "last" else int(text)


def _formats(value: object) -> list[str]:
    kinds = [
        kind.removeprefix(".") for text in _texts(value) for kind in re.findall(r"[^,\s]+", text.lower())
    ]
    for kind in kinds or [""]:
        if kind not in FORMATS["topic"]:
            raise unknown("format", kind, FORMATS["topic"])
    return list(dict.fromkeys(kinds))


def _theme(value: object) -> str:
    Look(_text(value)).palette()
    return _text(value).lower()


def _colours(value: object) -> tuple[tuple[str, str], ...]:
    colours = tuple(sorted((role.lower(), _text(colour).upper()) for role, colour in as_table(value).items()))
    Look("dark", colours).palette()
    return colours


def _font(value: object, folder: Path) -> str:
    if _text(value).lower() in FONTS:
        return _text(value).lower()
    if not path_in(folder, value).is_file():
        raise unknown("font", value, FONTS, ", or give the path of a .ttf or .otf file")
    return str(path_in(folder, value))


def _inputs(value: object, folder: Path) -> list[Path]:
    files = []
    for pattern in _texts(value):
        path = path_in(folder, pattern)
        found = [path] if path.exists() else [folder / name for name in _matches(pattern, folder)]
        inside = [each / name for each in found if each.is_dir() for name in _matches("**", each)]
        found = [each for each in (*found, *inside) if each.is_file() and "__pycache__" not in each.parts]
        if not found:
            raise BadInput(f"no file matches {pattern!r}; patterns start from the manifest's folder")
        files += found
    return files


def _matches(pattern: str, folder: Path) -> list[str]:
    # Unlike pathlib's, this glob passes over hidden files such as .DS_Store.
    return glob.glob(str(path_in(Path(), pattern)), root_dir=folder, recursive=True)  # noqa: PTH207


def _own_source(kind: Kind, spec: str, folder: Path) -> Source:
    file, _, name = (part.strip() for part in spec.rpartition(":"))
    if not file or not name.isidentifier():
        example = "talk.py:Intro" if kind == "scene" else "plots.py:losses"
        raise BadInput(f"expected a file and a name, as in {example}, not {spec!r}")
    path = path_in(folder, file)
    if not path.is_file():
        raise BadInput(f"there is no file {file!r}")
    # Their code is not run to check this, so only a name that it plainly lacks is refused.
    code = path.read_bytes().decode(errors="replace")
    if not re.search(rf"\b{name}\b|import \*|__getattr__|globals\(", code):
        raise unknown(f"name in {file}", name, re.findall(r"^(?:def|class) (\w+)", code, re.MULTILINE))
    return Source(kind, name, path)
