"""Tells the user's code and data from the files that libraries and programs keep for themselves."""

import os
import site
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from pathlib import Path

from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.lookups import is_by_product
from duallyflat.pipeline.dependencies.program import PACKAGE

_NOT_FILES = ("/dev", "/proc", "/sys")
_SYSTEM = (
    *(f"{root}/{name}" for root in ("", "/usr", "/usr/local") for name in ("bin", "sbin", "etc", "share")),
    *(f"{root}/{name}" for root in ("", "/usr", "/usr/local") for name in ("lib", "lib64", "libexec")),
    *("/var/cache", "/var/lib", "/var/run", "/run", "/nix", "/snap", "/System", "/Library", "~/Library"),
)
_VOICEOVER_INDEX = "/voiceovers/cache.json"  # manim-voiceover adds to it at every render; its takes count
_SETTINGS_FOLDERS = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "MPLCONFIGDIR")


class Scope:
    """`projects` are the folders of the manifest and of the user's file. Paths are absolute."""

    def __init__(self, projects: Iterable[Path], scratch: Path) -> None:
        self.projects, self.scratch = [*projects], scratch
        libraries = [sysconfig.get_path(key) for key in ("stdlib", "platstdlib", "purelib", "platlib")]
        self.libraries = _prefixes(*libraries, *site.getsitepackages(), site.getusersitepackages())
        self._never = self.libraries + _prefixes(PACKAGE, scratch, cache.home(), *_NOT_FILES)
        self._projects = _prefixes(*self.projects)
        self._home = f"{Path.home()}/"
        # A program on the PATH, such as /opt/tex/bin/latex, keeps its own files under /opt/tex.
        programs = [folder for folder in os.get_exec_path() if folder.startswith("/")]
        installations = [f"{folder}/".partition("/bin/")[0] or "/" for folder in programs]
        # So does this Python, which a child may run, even if its environment has not been activated.
        installations += [sys.prefix, sys.base_prefix]
        settings = filter(None, map(os.environ.get, _SETTINGS_FOLDERS))
        self._system = tuple(
            folder
            for folder in _prefixes(*_SYSTEM, *programs, *installations, *settings)
            if not any(own.startswith(folder) for own in (*self._projects, self._home))
        )
        outside = (*self._never, *self._system, *self._projects, self._home, tempfile.gettempdir())
        self._ancestors = {str(folder) for each in outside for folder in (Path(each), *Path(each).parents)}

    def excludes(self, path: str) -> bool:
        """Libraries are known by their versions, and our own code by its modules."""
        return f"{path}/".startswith(self._never) or is_by_product(path) or path.endswith(_VOICEOVER_INDEX)

    def is_system(self, path: str) -> bool:
        """Such as a font or a cache: it counts only if the user's code names it."""
        if f"{path}/".startswith(self._system):
            return True
        if not path.startswith(f"{self._home}."):
            return False
        hidden = self._home + path.removeprefix(self._home).partition("/")[0] + "/"
        return not any(own.startswith(hidden) for own in self._projects)

    def is_in_project(self, path: str) -> bool:
        return f"{path}/".startswith(self._projects)

    def is_ancestor(self, path: str) -> bool:
        """Of the project or of the system's folders, and so sure to exist."""
        return path in self._ancestors


def absolute(path: str, folder: str) -> str:
    """Links are kept, so that one that is pointed elsewhere is a change, unless a `..` follows them."""
    head, up, tail = os.path.join(folder, path, "").rpartition("/../")  # noqa: PTH118
    return os.path.normpath(f"{os.path.realpath(head + up)}/{tail}" if up else tail).replace("//", "/")


def _prefixes(*folders: str | Path) -> tuple[str, ...]:
    paths = (Path(folder).expanduser() for folder in folders)
    return tuple(
        {f"{each}/".replace("//", "/") for path in paths for each in (path.absolute(), path.resolve())}
    )
