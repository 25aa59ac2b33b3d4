"""Runs Typst in a folder of its own, with no font of the system's and no package."""

import json
import shutil
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

import typst

from duallyflat.diagrams.core.themes import FONTS, Theme
from duallyflat.errors import BadInput
from duallyflat.pipeline import templates
from duallyflat.pipeline.spec.slides import Text
from duallyflat.pipeline.typesetting.code import Code, call, code

# Typst brings the first, and matplotlib the others. Each has the characters that those before it lack.
_FAMILIES = dict(zip(FONTS, ("New Computer Modern", "STIXGeneral", "DejaVu Sans"), strict=True))
_CUTS = {
    "STIXGeneral": ("", "Bol", "Italic", "BolIta"),
    "DejaVuSans": ("", "-Bold", "-Oblique", "-BoldOblique"),
}


def source(values: Mapping[str, object], files: Iterable[str], parts: Iterable[Code] = ()) -> str:
    """The names that some templates need, those templates, and then the content."""
    names = (f"#let {name} = {code(value)}\n" for name, value in values.items())
    return "".join([*names, *map(templates.read, files), *(f"#{part}\n" for part in parts)])


class Typesetter:
    """Documents can read only the files in the `folder`, and start with the names of `text.typ`."""

    def __init__(self, folder: Path, colours: Theme, font: str | None, language: str = "en") -> None:
        self.folder, self.colours, self._numbers = folder, colours, count()
        self._characters = cache(_characters)
        (fonts := folder / "fonts").mkdir(parents=True)
        self._faces = [_bundled(name) for name in _CUTS]
        if not (family := _FAMILIES.get((font or "modern").lower())):
            from duallyflat.layout.fonts import MODERN, typeface

            own = typeface(font, MODERN).file
            assert own
            self._faces.insert(0, own)
            shutil.copyfile(own, fonts / f"own{own.suffix}")
            (family,) = typst.Fonts(False, False, [fonts]).families() or [_FAMILIES["times"]]
        for file in (_bundled(name + cut) for name, cuts in _CUTS.items() for cut in cuts):
            shutil.copyfile(file, fonts / file.name)
        self._fonts = typst.Fonts(include_system_fonts=False, font_paths=[fonts])
        name, *subtags = language.split("-")
        values = {
            "colours": {role: call("rgb", colour) for role, colour in colours.items()},
            "palette": colours,
            "fonts": [family, *_FAMILIES.values()],
            "language": name,
            "region": next((tag for tag in subtags if len(tag) == 2 and tag.isalpha()), None),
        }
        self._preamble = source(values, ["text.typ"])

    def stored(self, data: bytes, suffix: str) -> str:
        """The name by which a document can read the data."""
        (self.folder / (name := f"{next(self._numbers)}{suffix}")).write_bytes(data)
        return name

    def check(self, text: str) -> None:
        """Typst would set a box for a character that no font has."""
        for char in text:
            is_unseen = char.isspace() or unicodedata.category(char) == "Cf" or "\ufe00" <= char <= "\ufe0f"
            if not (" " <= char <= "~" or is_unseen or any(char in self._characters(f) for f in self._faces)):
                from duallyflat.layout.fonts import lacking

                raise BadInput(lacking(char))

    def check_spans(self, text: Text) -> None:
        self.check("".join(span.mathml or span.text for span in text))

    def pdf(self, body: str) -> bytes:
        return self._exported(body, format="pdf")

    def pngs(self, body: str, ppi: float) -> list[bytes]:
        pages = self._exported(body, format="png", ppi=ppi)
        return pages if isinstance(pages, list) else [pages]

    def metadata(self, body: str) -> list[Any]:
        """The value of each `metadata` element in the document."""
        try:
            return json.loads(self._compiler(body).query("metadata", field="value"))
        except RuntimeError:
            self.pdf(body)  # only an export tells the cause apart from Typst's report of it
            raise

    def _exported(self, body: str, **options: Any) -> Any:
        try:
            return self._compiler(body).compile(**options)
        except typst.TypstError as error:
            raise BadInput(error.message.removeprefix("panicked with: ").strip('"')) from None

    def _compiler(self, body: str) -> typst.Compiler:
        (main := self.folder / "main.typ").write_text(self._preamble + body, encoding="utf-8")
        return typst.Compiler(main, root=self.folder, font_paths=self._fonts)


def _bundled(name: str) -> Path:
    """One of matplotlib's fonts. To import it would take longer than to set most documents."""
    package = find_spec("matplotlib")
    assert package and package.origin
    return Path(package.origin).with_name("mpl-data") / "fonts" / "ttf" / f"{name}.ttf"


def _characters(file: Path) -> frozenset[str]:
    from fontTools.ttLib import TTFont

    with TTFont(file, lazy=True) as font:
        return frozenset(map(chr, font.getBestCmap() or ()))
