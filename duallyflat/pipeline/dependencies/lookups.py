"""The ways in which code looks at the disk. An output is stale when one of its lookups has a new answer."""

import glob
import os
import stat
import tomllib
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, Self

from duallyflat.diagrams.core.markup import one_line
from duallyflat.diagrams.core.translation import Phrasebook
from duallyflat.pipeline.dependencies.digests import ABSENT, digest
from duallyflat.pipeline.spec.files import BACKUPS, RECORDS
from duallyflat.pipeline.spec.phrases import PHRASES_TABLE
from duallyflat.pipeline.spec.portable import located, portable, short_digest

Kind = Literal["files", "exists", "links", "listings", "phrases"]


class Lookup(NamedTuple):
    """What a file holds, whether a path exists, where a link leads, which names in a folder match, or how a
    script translates a phrase.
    """

    kind: Kind
    path: str
    pattern: str = ""  # of a listing; or the digest of a phrase

    def __str__(self) -> str:
        return f"{self.path}/{self.pattern}".removeprefix("./") if self.pattern else self.path

    def answer(self) -> str:
        path = Path(self.path)
        if self.kind == "files":
            return digest(path)
        if self.kind == "phrases":
            return _answers_in(path, digest(path)).get(self.pattern, ABSENT)
        if self.kind == "listings":
            return short_digest(matches(path, self.pattern))
        try:
            if self.kind == "links":
                return short_digest(str(path.readlink()))
            return "folder" if stat.S_ISDIR(path.stat().st_mode) else "file"
        except OSError:
            return ABSENT

    def relative_to(self, folder: Path) -> Self:
        return self._replace(path=portable(Path(self.path), folder))

    def within(self, folder: Path) -> Self:
        return self._replace(path=located(self.path, folder))


def phrase_lookups(book: Phrasebook | None) -> dict[Lookup, str]:
    """Those that it has been asked so far, with the answers that it gave."""
    if not (book and book.path):
        return {}
    path, answers = os.path.normpath(book.path), _answers(dict(book.shared))
    return {Lookup("phrases", path, key): answers.get(key, ABSENT) for key in map(_brief, book.asked)}


@lru_cache(maxsize=16)
def _answers_in(script: Path, content: str) -> dict[str, str]:
    """`content` is only for the cache. A faulty script has none, and is refused where it is read in full."""
    try:
        table = tomllib.loads(script.read_text("utf-8-sig"))[PHRASES_TABLE]
        return _answers({one_line(english): one_line(own) for english, own in table.items()})
    except (OSError, ValueError, KeyError, AttributeError):
        return {}


def _answers(phrases: Mapping[str, str]) -> dict[str, str]:
    return {_brief(english): _brief(own) for english, own in phrases.items() if own not in ("", english)}


def _brief(text: str) -> str:
    return short_digest(text)[:10]


def split_pattern(pattern: Path) -> tuple[Path, str]:
    """The folder where a search starts, and the rest."""
    parts = pattern.parts
    fixed = next((index for index, part in enumerate(parts) if glob.has_magic(part)), len(parts))
    return Path(*parts[:fixed]), "/".join(parts[fixed:])


def matches(folder: Path, pattern: str) -> list[str]:
    """The names that match, but for hidden ones and by-products, which differ from one clone to the next."""
    found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    return sorted(name for name in found if not is_by_product(name))


def is_by_product(path: str) -> bool:
    """Python's bytecode, a build record, or a file that a build set aside."""
    parts = path.split("/")
    return "__pycache__" in parts or fnmatchcase(parts[-1], RECORDS) or fnmatchcase(parts[-1], BACKUPS)
