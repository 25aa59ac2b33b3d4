"""What TeX's programs looked for and found, from the log of kpathsea, the library that finds their files."""

import os
import re
from collections.abc import Iterator

from duallyflat.pipeline.dependencies.lookups import Kind, Lookup
from duallyflat.pipeline.dependencies.scope import absolute

LOGGING = {"KPATHSEA_DEBUG": "32"}  # with this in its environment, a program logs to standard error
LOG_LINE = re.compile(r"^kdebug:.*\n", re.MULTILINE)
# The variables that say where to search, and what TeX's programs make of what they find.
SETTINGS = re.compile(r"TEX|FONT|INPUTS|DVI|LUA|LIBGS|SOURCE_DATE|^HOME$|^openin_any|^shell_escape")

_SEARCH = re.compile(
    r"^kdebug:(?:start (?:generic )?search\(\w+=\[?(?P<names>.*?)\]?, must_exist.*, path=(?P<places>.*)\)"
    r"|returning from (?:generic )?search\(.*\) => (?P<found>.+))",
    re.MULTILINE,
)
_BETWEEN_PATHS = re.compile(r" (?=\.{0,2}/|\w:/)")


def lookups(log: str, folder: str) -> list[Lookup]:
    """In the order that they were made, by a program that ran in the folder."""
    made = dict.fromkeys(_searches(log))
    return [Lookup(kind, absolute(path, folder), pattern) for kind, path, pattern in made]


def _searches(log: str) -> Iterator[tuple[Kind, str, str]]:
    for names, places, found in dict.fromkeys(_SEARCH.findall(log)):
        yield from (("files", path, "") for path in _BETWEEN_PATHS.split(found) if path)
        # A place that starts with !! is known by its index, ls-R, which is among the files found.
        for place in (each for each in places.split(os.pathsep) if each and not each.startswith("!!")):
            top, is_tree, _ = place.lstrip("/").partition("//")
            if is_tree:
                yield "listings", "/" * place.startswith("/") + top, "**"
            else:
                yield from (("exists", os.path.join(place, name), "") for name in names.split())  # noqa: PTH118
