"""The ways in which code looks at the disk. An output is stale when one of its lookups has a new answer."""

import glob
import stat
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple, Self

from duallyflat.pipeline.dependencies.digests import ABSENT, digest
from duallyflat.pipeline.spec.files import BACKUPS, RECORDS
from duallyflat.pipeline.spec.portable import located, portable, short_digest

Kind = Literal["files", "exists", "links", "listings"]


class Lookup(NamedTuple):
    """What a file holds, whether a path exists, where a link leads, or which names in a folder match."""

    kind: Kind
    path: str
    pattern: str = ""  # of a listing

    def __str__(self) -> str:
        return f"{self.path}/{self.pattern}".removeprefix("./") if self.pattern else self.path

    def answer(self) -> str:
        path = Path(self.path)
        if self.kind == "files":
            return digest(path)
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
