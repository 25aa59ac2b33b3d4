"""Reads the lecturer's own words: a script of captions and speech, and a folder of recordings."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from duallyflat.diagrams.markup import from_user
from duallyflat.diagrams.parameters import blame
from duallyflat.errors import BadInput, unknown
from duallyflat.pipeline.fingerprints import short_digest
from duallyflat.pipeline.screen import Wording
from duallyflat.pipeline.toml_files import as_table, read_toml

LONGEST = {"title": 200, "message": 600, "caption": 300, "speech": 10_000}  # characters
STAMPS = "unedited"
SOUND_FILES = (".wav", ".flac", ".mp3", ".m4a", ".aac", ".ogg", ".opus", ".aif", ".aiff")


class Passage(NamedTuple):
    """The words of one chapter."""

    wording: Wording
    speeches: tuple[tuple[int, str], ...]


class Script(NamedTuple):
    path: Path
    chapters: dict[str, Passage]  # by `key_of` their names


class Recordings(NamedTuple):
    path: Path
    chapters: dict[str, dict[int, Path]]


def key_of(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold().replace("_", "-")


def read_script(path: Path) -> Script:
    if not path.is_file():
        raise BadInput(
            f"there is no file {path.name!r}; `duallyflat script` writes one, before it is named here"
        )
    chapters: dict[str, Passage] = {}
    with blame(path.name):
        for name, table in read_toml(path).items():
            with blame(f"[{name[:60]}]"):
                if key_of(name) in chapters:
                    raise BadInput("it is given twice")
                chapters[key_of(name)] = _passage(as_table(table))
    return Script(path, chapters)


def checked_words(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise BadInput(f"expected text in quotes, not {value!r:.40}")
    if len(value) > LONGEST[key]:
        raise BadInput(f"it has {len(value)} characters, and the limit is {LONGEST[key]}")
    # In double quotes, TOML reads \theta as a tab and "heta".
    if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]", value) or re.search(
        r"\$\S*(?:\t|\r(?!\n)|\n(?=u\b|abla))", value
    ):
        raise BadInput("it holds a control character; write text that has backslashes in 'single quotes'")
    return normal_words(key, value)


def normal_words(key: str, text: str) -> str:
    """Speech as one line of plain text, and anything else as our markup."""
    return unicodedata.normalize("NFC", " ".join(text.split())) if key == "speech" else from_user(text)


def read_recordings(folder: Path) -> Recordings:
    if not folder.is_dir():
        raise BadInput(f"there is no folder {folder.name!r}")
    chapters: dict[str, dict[int, Path]] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() not in SOUND_FILES or path.name.startswith("."):
            continue
        if not (found := re.fullmatch(r"(.+?)[-_. ]+0*([1-9]\d{0,5})", path.stem.strip())):
            raise BadInput(f"name {path.name!r} by its chapter and beat, as in pythagoras-3{path.suffix}")
        other = chapters.setdefault(key_of(found[1]), {}).setdefault(int(found[2]), path)
        if other != path:
            raise BadInput(f"{other.name!r} and {path.name!r} are for the same beat; remove one")
    return Recordings(folder, chapters)


def check_names_in(settings: Iterable[Mapping[str, Any]], chapters: Iterable[str]) -> None:
    """Words for a chapter that does not exist are a slip, and would go unheard."""
    known = {key_of(name): name for name in chapters}
    for words in filter(None, (each.get(key) for each in settings for key in ("script", "recordings"))):
        for name in sorted(words.chapters.keys() - known.keys()):
            with blame(words.path.name):
                raise unknown("chapter", name, known.values())


def stamp(beat: int, key: str, text: str) -> str:
    """Stands for a line as `duallyflat script` wrote it. The title and the message are beat 0."""
    return short_digest([beat, key, text])[:8]


def _passage(typed: dict[str, object]) -> Passage:
    """Lines that are still as they were written are left out, and so follow the topic and its parameters."""
    table = dict(typed)
    stamps = str(table.pop(STAMPS, "")).split()

    def edited(beat: int, own: dict[str, str]) -> dict[str, str]:
        changed = {key: text for key, text in own.items() if stamp(beat, key, text) not in stamps}
        return own if "caption" in changed else changed  # a new caption would be read in place of its speech

    beats = {key: value for key, value in table.items() if re.fullmatch(r"0*[1-9]\d{0,5}", key)}
    rest = {key: value for key, value in table.items() if key not in beats}
    headings = edited(0, _words(rest, ("title", "message")))
    words: dict[int, dict[str, str]] = {}
    for number, own in beats.items():
        with blame(f"beat {number}"):
            if int(number) in words:
                raise BadInput("it is given twice")
            words[int(number)] = edited(int(number), _words(as_table(own), ("caption", "speech")))
    captions, speeches = (
        tuple(sorted((number, own[key]) for number, own in words.items() if key in own))
        for key in ("caption", "speech")
    )
    return Passage(Wording(headings.get("title"), headings.get("message"), captions), speeches)


def _words(table: dict[str, object], keys: tuple[str, ...]) -> dict[str, str]:
    words = {}
    for typed, value in table.items():
        if typed.lower() not in keys:
            raise unknown("key", typed, keys)
        with blame(typed):
            words[typed.lower()] = checked_words(typed.lower(), value)
    return words
