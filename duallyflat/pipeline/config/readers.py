"""Checks the value of each setting as it was typed, and gives it in its normal form.

A command's `--help` loads this module, so each reader imports what only it needs.
"""

import datetime
import re
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from duallyflat.diagrams.core.themes import FONTS, Look
from duallyflat.errors import BadInput, unknown
from duallyflat.figures.venues import checked_venue
from duallyflat.pipeline.spec.outputs import FORMATS, Source, SourceKind
from duallyflat.pipeline.spec.portable import relative
from duallyflat.pipeline.spec.slides import MARKDOWN

if TYPE_CHECKING:
    from duallyflat.pipeline.config.recordings import Recordings
    from duallyflat.pipeline.config.scripts import Script

MOST_CHAPTERS = 500

Colours = tuple[tuple[str, str], ...]  # by role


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


def as_table(value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise BadInput(f"expected a table of keys and values, not {value!r:.40}")
    return dict(value)


def flag(value: object) -> bool:
    if str(value).strip().lower() not in ("true", "false"):
        raise BadInput(f"expected true or false, not {value!r:.40}")
    return str(value).strip().lower() == "true"


def _is_off(value: object) -> bool:
    """So that one entry can opt out of a default."""
    return value is False or value in ("", "false")


def script(value: object, folder: Path) -> "Script | Literal[False]":
    from duallyflat.pipeline.config.scripts import read_script

    return False if _is_off(value) else read_script(path_in(folder, value))


def recordings(value: object, folder: Path) -> "Recordings | Literal[False]":
    from duallyflat.pipeline.config.recordings import read_recordings

    return False if _is_off(value) else read_recordings(path_in(folder, value))


def language(value: object) -> str:
    """A BCP 47 tag, in its usual case."""
    parts = r"([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-\d{3})?((?:-[a-z\d]{1,8}){0,6})"
    if not (found := re.fullmatch(parts, _text(value).lower().replace("_", "-"), re.ASCII)):
        raise BadInput(f"expected the tag of a language, such as fr or pt-BR, not {value!r:.40}")
    name, writing, region, rest = found.groups("")
    return name + writing.title() + region.upper() + rest


def venue(value: object) -> str:
    return checked_venue(_text(value))


def title(value: object) -> str:
    from duallyflat.pipeline.config.scripts import checked_words

    return checked_words("title", _text(value))


def subtitle(value: object) -> str:
    from duallyflat.pipeline.config.scripts import checked_words

    return checked_words("message", value)


def author(value: object) -> str:
    """A name or a list of names. With none, a lecture opts out of a default."""
    return "" if value == [] or _is_off(value) else title(", ".join(_texts(value)))


def date(value: object) -> str:
    """Text, or one of TOML's dates. That is written as in ISO 8601, which suits every language."""
    if isinstance(value, datetime.datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    return "" if _is_off(value) else title(str(value) if type(value) in (datetime.date, int) else value)


def chapters(value: object) -> list[str]:
    names = [unicodedata.normalize("NFC", name) for name in _texts(value)]
    if not 1 <= len(names) <= MOST_CHAPTERS:
        raise BadInput(f"a lecture has from 1 to {MOST_CHAPTERS}, not {len(names)}")
    return names


def voice(value: object, folder: Path) -> str | Literal[False]:
    """A name as it is, and a file as a path from the folder."""
    if _is_off(value):
        return False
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


def speech_rate(value: object) -> float:
    if not re.fullmatch(r"\d*\.?\d+", str(value).strip()) or not 0.5 <= float(str(value)) <= 2:
        raise BadInput(f"expected a number from 0.5 to 2, where 1 is the voice's own pace, not {value!r:.40}")
    return float(str(value))


def beat(value: object) -> int | Literal["last", "all"]:
    text = str(value).strip().lower()
    if not re.fullmatch(r"last|all|[1-9]\d{0,5}", text):
        raise BadInput(f'expected the number of a beat, counting from 1, "last" or "all", not {value!r:.40}')
    return "last" if text == "last" else "all" if text == "all" else int(text)


def formats(value: object) -> list[str]:
    names = [
        name.removeprefix(".") for text in _texts(value) for name in re.findall(r"[^,\s]+", text.lower())
    ]
    known = list(dict.fromkeys([*FORMATS["topic"], *FORMATS["lecture"]]))
    for name in names or [""] * (value != []):
        if name not in known:
            raise unknown("format", name, known)
    return list(dict.fromkeys(names))


def theme(value: object) -> str:
    Look(_text(value)).palette()
    return _text(value).lower()


def colours(value: object) -> Colours:
    pairs = tuple(sorted((role.lower(), _text(colour).upper()) for role, colour in as_table(value).items()))
    Look("dark", pairs).palette()
    return pairs


def font(value: object, folder: Path) -> str:
    if _text(value).lower() in FONTS:
        return _text(value).lower()
    if not path_in(folder, value).is_file():
        raise unknown("font", value, FONTS, ", or give the path of a .ttf or .otf file")
    return str(path_in(folder, value))


def inputs(value: object, folder: Path) -> list[Path]:
    from duallyflat.pipeline.dependencies import record
    from duallyflat.pipeline.dependencies.lookups import matches, split_pattern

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


def names_a_file(typed: str) -> bool:
    return ":" in typed or typed.endswith(".py")


def topic(value: object, folder: Path) -> Source:
    from duallyflat.diagrams.core.catalog import topic_named

    if names_a_file(_text(value)):
        return own_source("topic", value, folder)
    if _text(value).lower().endswith(MARKDOWN):
        raise BadInput(f"{value} is slides; list it in a lecture's `chapters`, and name that lecture")
    return Source("topic", topic_named(_text(value)))


def overlay(value: object, folder: Path) -> Source | Callable[..., object] | Literal[False]:
    return value if callable(value) else False if _is_off(value) else own_source("overlay", value, folder)


def own_source(kind: SourceKind, value: object, folder: Path) -> Source:
    spec = _text(value)
    file, _, name = (part.strip() for part in spec.rpartition(":"))
    if not file or not name.isidentifier():
        examples = {"scene": "talk.py:Intro", "figure": "plots.py:losses", "overlay": "extra.py:marks"}
        example = examples.get(kind, "pictures.py:descent")
        raise BadInput(f"expected a file and a name, as in {example}, not {spec!r}")
    path = path_in(folder, file)
    if not path.is_file():
        raise BadInput(f"there is no file {file!r}")
    # Their code is not run to check this, so only a name that it plainly lacks is refused.
    code = path.read_bytes().decode(errors="replace")
    if not re.search(rf"\b{name}\b|import \*|__getattr__|globals\(", code):
        raise unknown(f"name in {file}", name, re.findall(r"^(?:def|class) (\w+)", code, re.MULTILINE))
    return Source(kind, name, path)
