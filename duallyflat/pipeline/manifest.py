"""Reads duallyflat.toml, and stands in for it with the gallery."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

from duallyflat.diagrams.catalog import topic_names
from duallyflat.diagrams.parameters import blame
from duallyflat.errors import BadInput, unknown
from duallyflat.pipeline.assets import as_table, outputs_of, path_in, read_settings
from duallyflat.pipeline.outputs import Output

FILE_NAME = "duallyflat.toml"
MOST_ASSETS, MOST_BYTES, LONGEST_NAME = 5000, 8_000_000, 200

STARTER = """\
# `duallyflat build` makes <output>/<name>.<format> for each asset below,
# and afterwards only what has changed. `duallyflat list` shows the topics.
output = "assets"

[defaults]
venue = "icml"
quality = "h"

[assets.geodesics]
topic = "three-geodesics"
formats = ["pdf", "svg"]     # add "mp4" for the video
width = "full"
params = { p = [0, 1], q = [1.5, 1.5] }

[assets.gap]
topic = "tangent-gap"
formats = ["pdf", "tex"]
params = { potential = "x*log(x) + x^2/2" }

# Your own Manim scene:
# [assets.intro]
# scene = "talk.py:Intro"
# formats = ["mp4"]

# Your own function that returns a matplotlib Figure:
# [assets.losses]
# figure = "plots.py:losses"
# inputs = ["runs/*.csv"]
"""


class Manifest(NamedTuple):
    output: Path
    outputs: list[Output]


def located(path: Path) -> Path:
    """The manifest that a path means: it may name the folder."""
    return path / FILE_NAME if path.is_dir() else path


def read(path: Path, overrides: dict[str, object]) -> Manifest:
    """The whole manifest, checked. `overrides` are settings that win over those of every asset."""
    if not path.is_file():
        raise BadInput(f"there is no manifest {str(path)!r}; `duallyflat init` writes one")
    with blame(str(path)):
        if path.stat().st_size > MOST_BYTES:
            raise BadInput(f"it is larger than the limit of {MOST_BYTES // 10**6} MB")
        try:
            tables = tomllib.loads(_mended(path.read_text(encoding="utf-8-sig")))
        except UnicodeDecodeError:
            raise BadInput("it is not UTF-8 text; save it as UTF-8") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise BadInput(f"it is not valid TOML: {error}") from None
        if not tables:
            raise BadInput("it is empty; add an asset, or remove it and run `duallyflat init`")
        return _manifest(tables, path.parent, overrides)


def gallery(overrides: dict[str, object]) -> Manifest:
    defaults = {"formats": ["pdf", "svg", "png", "mp4"], "width": "full"}
    assets = {name: {"topic": name} for name in topic_names()}
    return _manifest({"defaults": defaults, "assets": assets}, Path(), overrides)


def check_name(name: str) -> None:
    """A name is one file name, so it cannot lead out of the output folder."""
    if not name.strip() or name.startswith(".") or re.search(r"[/\\:\x00-\x1f]", name):
        raise BadInput("a name cannot be empty, start with a dot, or hold / \\ or :")
    if len(name.encode()) > LONGEST_NAME:
        raise BadInput(f"the name is longer than the limit of {LONGEST_NAME} bytes")


def _manifest(tables: dict[str, Any], folder: Path, overrides: dict[str, object]) -> Manifest:
    for key in tables:
        if key not in ("output", "defaults", "assets"):
            raise unknown("key", key, ["output", "defaults", "assets"])
    with blame("output"):
        output = path_in(folder, tables.get("output", "assets"))
    folder = folder.resolve()
    with blame("defaults"):
        defaults = read_settings(tables.get("defaults", {}), folder, shared=True)
    with blame("assets"):
        assets = as_table(tables.get("assets", {}))
        if len(assets) > MOST_ASSETS:
            raise BadInput(f"there are {len(assets)}, and the limit is {MOST_ASSETS}")
    forced = read_settings(overrides, folder, shared=True)

    outputs: list[Output] = []
    taken: dict[str, str] = {}
    for typed, table in assets.items():
        name = unicodedata.normalize("NFC", typed)
        with blame(f"asset {name[:60]!r}"):
            check_name(name)
            if name.casefold() in taken:
                raise BadInput(
                    f"on many disks this is the same name as {taken[name.casefold()]!r}; rename one"
                )
            taken[name.casefold()] = name
            own = read_settings(table, folder)
            settings = defaults | own | forced
            settings["inputs"] = defaults.get("inputs", []) + own.get("inputs", [])
            colours = dict(defaults.get("colours", ())) | dict(own.get("colours", ()))
            outputs += outputs_of(name, settings | {"colours": tuple(sorted(colours.items()))}, folder)
    return Manifest(output, outputs)


def _mended(text: str) -> str:
    """Two slips that TOML forbids: pasted no-break spaces, and no quotes in [assets.géodésiques]."""
    header = r"""^([ \t]*\[[ \t]*assets[ \t]*\.[ \t]*)([^\s.\]"']*[^\x00-\x7f][^\s.\]"']*)"""
    return re.sub(header, r"\1'\2'", text.replace("\xa0", " "), flags=re.MULTILINE)
