"""Reads the lecturer's own words from a script of captions and speech."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from duallyflat.diagrams.core.markup import from_user, one_line
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.pipeline.config.readers import as_table
from duallyflat.pipeline.config.toml_files import read_toml
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.spec.video_options import Wording

LONGEST = {"title": 200, "message": 600, "caption": 300, "speech": 10_000, "phrase": 3000}  # characters
STAMPS = "unedited"
PHRASES_TABLE = "phrases"


class Passage(NamedTuple):
    """The words of one chapter."""

    wording: Wording
    speeches: tuple[tuple[int, str], ...]


NO_WORDS = Passage(Wording(), ())


class Script(NamedTuple):
    path: Path
    chapters: dict[str, Passage]  # by `key_of` their names
    phrases: tuple[tuple[str, str], ...] = ()  # each in English and in the lecturer's words


def key_of(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold().replace("_", "-")


def read_script(path: Path) -> Script:
    if not path.is_file():
        raise BadInput(
            f"there is no file {path.name!r}; `duallyflat script` writes one, before it is named here"
        )
    chapters: dict[str, Passage] = {}
    with blame(path.name):
        tables = read_toml(path)
        with blame(f"[{PHRASES_TABLE}]"):
            phrases = _phrases(as_table(tables.pop(PHRASES_TABLE, {})))
        for name, table in tables.items():
            with blame(f"[{name[:60]}]"):
                if key_of(name) in chapters:
                    raise BadInput("it is given twice")
                chapters[key_of(name)] = _passage(as_table(table))
    return Script(path, chapters, phrases)


def checked_words(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise BadInput(f"expected text in quotes, not {value!r:.40}")
    if len(value) > LONGEST[key]:
        raise BadInput(f"it has {len(value)} characters, and the limit is {LONGEST[key]}")
    if found := re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]", value):
        raise BadInput(f"it holds the control character U+{ord(found[0]):04X}; delete it")
    return normal_words(key, value)


def normal_words(key: str, text: str) -> str:
    """Speech and phrases as one line of what was typed, and anything else as our markup."""
    return one_line(text) if key in ("speech", "phrase") else from_user(text)


def stamp(beat: int, key: str, text: str) -> str:
    """A digest of a line as `duallyflat script` wrote it. The title and the message are beat 0."""
    return short_digest([beat, key, text])[:8]


def _phrases(table: dict[str, object]) -> tuple[tuple[str, str], ...]:
    found = {}
    for english, own in table.items():
        with blame(f"{english!r:.60}"):
            found[one_line(english)] = checked_words("phrase", own)
    return tuple(sorted(found.items()))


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
