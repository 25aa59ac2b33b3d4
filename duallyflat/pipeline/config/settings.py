"""Reads the settings of an asset or a lecture, from a manifest or the command line."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from duallyflat.diagrams.core.catalog import topic_named
from duallyflat.diagrams.core.themes import FONTS, Look
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.figures.venues import checked_names, checked_venue, checked_width
from duallyflat.pipeline.config.recordings import read_recordings
from duallyflat.pipeline.config.scripts import checked_words, read_script
from duallyflat.pipeline.config.toml_files import as_table
from duallyflat.pipeline.dependencies import record
from duallyflat.pipeline.dependencies.fingerprints import relative
from duallyflat.pipeline.dependencies.lookups import matches, split_pattern
from duallyflat.pipeline.spec.outputs import FORMATS, Kind, Source
from duallyflat.pipeline.spec.video_options import checked_beats, checked_fps, checked_quality, checked_size

_SPELLINGS = {"colors": "colours", "format": "formats", "input": "inputs", "panel": "panels"}
MOST_CHAPTERS = 500


def read_settings(
    table: object, folder: Path, of: Literal["asset", "lecture", "all"] = "asset"
) -> dict[str, Any]:
    """Each value checked and in its normal form."""
    readers: dict[str, Callable[[Any], object]] = {
        "formats": _formats,
        "inputs": lambda patterns: _inputs(patterns, folder),
        "venue": lambda name: checked_venue(_text(name)),
        "width": lambda width: checked_width(str(width)),
        "outlines": _flag,
        "usetex": _flag,
        "without": checked_names,
        "letters": _flag,
        "theme": _theme,
        "colours": _colours,
        "font": lambda font: _font(font, folder),
        "quality": checked_quality,
        "size": checked_size,
        "fps": checked_fps,
        "transparent": _flag,
        "script": _unless_false(lambda path: read_script(path_in(folder, path))),
        "recordings": _unless_false(lambda path: read_recordings(path_in(folder, path))),
        "voice": _unless_false(lambda voice: _voice(voice, folder)),
    }
    if of == "lecture":
        for key in ("venue", "width", "outlines", "usetex", "without", "letters", "transparent"):
            del readers[key]
        readers |= {
            "title": _title,
            "subtitle": lambda text: checked_words("message", text),
            "chapters": _chapters,
        }
    if of == "asset":
        readers |= {
            "topic": lambda name: Source("topic", topic_named(_text(name))),
            "scene": lambda spec: _own_source("scene", _text(spec), folder),
            "figure": lambda spec: _own_source("figure", _text(spec), folder),
            "params": as_table,
            "panels": checked_names,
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
    if "size" in settings:
        settings["keeps_shape"] = False
    if quality := settings.pop("quality", None):
        settings = {"size": quality[:2], "fps": quality.fps, "keeps_shape": True} | settings
    return settings


def path_in(folder: Path, typed: object) -> Path:
    """A path as typed in a manifest, perhaps on Windows."""
    if isinstance(typed, str) and re.search(r"[\t\n\r]", typed):
        raise BadInput(
            f"{typed!r:.60} holds a tab or a line break; write a path with /, or in 'single quotes'"
        )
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


def _unless_false(read: Callable[[Any], object]) -> Callable[[Any], object]:
    """So that one entry can opt out of a default."""
    return lambda value: None if value is False or value in ("", "false") else read(value)


def _title(value: object) -> str:
    return checked_words("title", _text(value))


def _chapters(value: object) -> list[str]:
    names = [unicodedata.normalize("NFC", name) for name in _texts(value)]
    if not 1 <= len(names) <= MOST_CHAPTERS:
        raise BadInput(f"a lecture has from 1 to {MOST_CHAPTERS}, not {len(names)}")
    return names


def _voice(value: object, folder: Path) -> str:
    """A name as it is, and a file as a path from the folder."""
    path = path_in(folder, value)
    if path.is_dir():
        models = sorted(each for each in path.glob("*.onnx") if not each.name.startswith("."))
        if len(models) != 1:
            raise BadInput(f"{path.name!r} holds {len(models)} .onnx files; give the path of one")
        path = models[0]
    if path.suffix == ".onnx":
        for file in (path, path.with_suffix(".onnx.json")):
            if not file.is_file():
                raise BadInput(f"there is no file {file.name!r} in {str(file.parent)!r}")
        return relative(path, folder)
    if not re.fullmatch(r"[a-z]{2,3}_[A-Z]{2}-\w+-(x_low|low|medium|high)", _text(value)):
        raise BadInput(
            f"expected a Piper voice such as en_US-ljspeech-medium, or its path, not {value!r:.60}"
        )
    return _text(value)


def _beat(value: object) -> int | None:
    text = str(value).strip().lower()
    if not re.fullmatch(r"last|[1-9]\d{0,5}", text):
        raise BadInput(f'expected the number of a beat, counting from 1, or "last", not {value!r:.40}')
    return None if text == "last" else int(text)


def _formats(value: object) -> list[str]:
    kinds = [
        kind.removeprefix(".") for text in _texts(value) for kind in re.findall(r"[^,\s]+", text.lower())
    ]
    known = list(dict.fromkeys([*FORMATS["topic"], *FORMATS["lecture"]]))
    for kind in kinds or [""] * (value != []):
        if kind not in known:
            raise unknown("format", kind, known)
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
        start, rest = (path, "") if path.exists() else split_pattern(path_in(Path(), pattern))
        start = folder / start
        found = [start / name for name in matches(start, rest)] if rest else [start]
        found += [each / name for each in found if each.is_dir() for name in matches(each, "**")]
        found = [each for each in found if each.is_file()]
        if not found:
            raise BadInput(f"no file matches {pattern!r}; patterns start from the manifest's folder")
        # A search leaves out what builds wrote, unless it starts in their folder and so means them.
        searched = {each.parent for each in found if each != start} - ({start} - {folder})
        built = {each / name for each in searched for name in record.names_in(each)}
        files += [each for each in found if each not in built]
    return files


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
