"""Reads the lecturer's own words from a script of captions, speech and phrases."""

import json
import re
import sys
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from duallyflat.diagrams.core.markup import from_user, one_line
from duallyflat.diagrams.core.story import read_seconds
from duallyflat.diagrams.core.translation import Pairs, placeholders
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.pipeline.config.readers import as_table
from duallyflat.pipeline.config.toml_files import read_toml
from duallyflat.pipeline.spec.phrases import PHRASES_TABLE
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.spec.video_options import Wording

LONGEST = {"title": 200, "message": 600, "caption": 300, "speech": 10_000, "phrase": 3000}  # characters
STAMPS = "unedited"
_MOST_LISTED = 8  # of the phrases that a script lacks


class Passage(NamedTuple):
    """The words of one chapter."""

    wording: Wording
    speeches: tuple[tuple[int, str], ...]
    phrases: Pairs = ()  # which win over those that all chapters share
    seconds: tuple[tuple[int, float], ...] = ()


NO_WORDS = Passage(Wording(), ())


class Script(NamedTuple):
    path: Path
    chapters: dict[str, Passage]  # by `key_of` their names
    phrases: Pairs = ()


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
        phrases = _phrases(tables.pop(PHRASES_TABLE, {}))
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


def quoted(text: str, *, is_key: bool = False) -> str:
    """Inside single quotes, backslashes and quotation marks can be typed as they are."""
    quotes = "'" if is_key else "'''"
    if re.search(r'[\\"]', text) and quotes not in text and not re.search(r"[\x00-\x1f\x7f]", text):
        return quotes + text + quotes
    return json.dumps(text, ensure_ascii=False)


def tell_untranslated(found: Collection[tuple[str, str]]) -> None:
    """`found` has the names of scripts with phrases that they lack."""
    for name in sorted({name for name, _ in found}):
        keys = sorted(quoted(english, is_key=True) for script, english in found if script == name)
        more = [f"and {len(keys) - _MOST_LISTED} more"] * (len(keys) > _MOST_LISTED)
        remedy = f"add them to its [{PHRASES_TABLE}], or write it anew with `duallyflat script`"
        lines = [f"{name} lacks these phrases, which stay in English; {remedy}:", *keys[:_MOST_LISTED], *more]
        print(*lines, sep="\n  ", file=sys.stderr)


def _phrases(typed: object) -> Pairs:
    """An empty translation is none. A lecture's own phrase that is as it was written follows the language."""
    found: dict[str, str] = {}
    with blame(PHRASES_TABLE):
        table = as_table(typed)
        stamps = str(table.pop(STAMPS, "")).split()
        for key, value in table.items():
            with blame(f"{key!r:.60}"):
                if (english := one_line(key)) in found:
                    raise BadInput("it is given twice")
                found[english] = checked_words("phrase", value) or english
                if odd := placeholders(found[english]) - placeholders(english):
                    raise BadInput(f"the English has no {{{min(odd)}}}")
    return tuple(sorted(pair for pair in found.items() if stamp(0, *pair) not in stamps))


def _passage(typed: dict[str, object]) -> Passage:
    """Lines that are still as they were written are left out, and so follow the topic and its parameters."""
    table = dict(typed)
    stamps, phrases = str(table.pop(STAMPS, "")).split(), _phrases(table.pop(PHRASES_TABLE, {}))

    def edited(beat: int, own: dict[str, str]) -> dict[str, str]:
        changed = {key: text for key, text in own.items() if stamp(beat, key, text) not in stamps}
        return own if "caption" in changed else changed  # a new caption would be read in place of its speech

    beats = {key: value for key, value in table.items() if re.fullmatch(r"0*[1-9]\d{0,5}", key)}
    rest = {key: value for key, value in table.items() if key not in beats}
    headings = edited(0, _words(rest, ("title", "message")))
    words: dict[int, dict[str, str]] = {}
    seconds: dict[int, float] = {}
    for number, own in beats.items():
        with blame(f"beat {number}"):
            if int(number) in words:
                raise BadInput("it is given twice")
            lines = as_table(own)
            for key in [key for key in lines if key.lower() == "seconds"]:
                with blame(key):
                    seconds[int(number)] = read_seconds(lines.pop(key))
            words[int(number)] = edited(int(number), _words(lines, ("caption", "speech", "seconds")))
    captions, speeches = (
        tuple(sorted((number, own[key]) for number, own in words.items() if key in own))
        for key in ("caption", "speech")
    )
    wording = Wording(headings.get("title"), headings.get("message"), captions)
    return Passage(wording, speeches, phrases, tuple(sorted(seconds.items())))


def _words(table: dict[str, object], keys: tuple[str, ...]) -> dict[str, str]:
    words = {}
    for typed, value in table.items():
        if typed.lower() not in keys:
            raise unknown("key", typed, keys)
        with blame(typed):
            words[typed.lower()] = checked_words(typed.lower(), value)
    return words
