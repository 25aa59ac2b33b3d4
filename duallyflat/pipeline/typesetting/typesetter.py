"""Runs Typst in a folder of its own, with no font of the system's and no package."""

import json
import shutil
import unicodedata
from pathlib import Path
from typing import Any

import matplotlib
import typst

from duallyflat.diagrams.core.themes import Theme
from duallyflat.errors import BadInput
from duallyflat.layout.fonts import FALLBACKS, MODERN, TIMES, characters, lacking, typeface
from duallyflat.pipeline import templates
from duallyflat.pipeline.typesetting.code import call, code

_FALLBACKS = [f"STIXGeneral{cut}" for cut in ("", "Bol", "Italic", "BolIta")]
_FALLBACKS += [f"DejaVuSans{cut}" for cut in ("", "-Bold", "-Oblique", "-BoldOblique")]
_MODERN = "New Computer Modern"  # it comes with Typst


class Typesetter:
    """Documents can read only the files in the `folder`, and start with the names of `text.typ`."""

    def __init__(self, folder: Path, colours: Theme, font: str | None, language: str = "en") -> None:
        self.folder, face = folder, typeface(font, MODERN)
        (fonts := folder / "fonts").mkdir(parents=True)
        family = _MODERN if face == MODERN else face.family
        if face.file:
            shutil.copyfile(face.file, fonts / f"own{face.file.suffix}")
            (family,) = typst.Fonts(False, False, [fonts]).families() or [TIMES.family]
        for name in _FALLBACKS:
            shutil.copyfile(
                Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf"), fonts / f"{name}.ttf"
            )
        self._characters = frozenset[str]().union(*map(characters, (face.family, *FALLBACKS)))
        self._fonts = typst.Fonts(include_system_fonts=False, font_paths=[fonts])
        values = {
            "colours": {role: call("rgb", colour) for role, colour in colours.items()},
            "palette": colours,
            "fonts": [family, _MODERN, *FALLBACKS],
            "language": language.partition("-")[0],
        }
        self._preamble = "".join(f"#let {name} = {code(value)}\n" for name, value in values.items())
        self._preamble += templates.read("text.typ")

    def check(self, text: str) -> None:
        """Typst would set a box for a character that no font has."""
        for char in text:
            is_unseen = char.isspace() or unicodedata.category(char) == "Cf" or "\ufe00" <= char <= "\ufe0f"
            if char not in self._characters and not is_unseen:
                raise BadInput(lacking(char))

    def pdf(self, source: str) -> bytes:
        return self._exported(source, format="pdf")

    def pngs(self, source: str, ppi: float) -> list[bytes]:
        pages = self._exported(source, format="png", ppi=ppi)
        return pages if isinstance(pages, list) else [pages]

    def metadata(self, source: str) -> list[Any]:
        """The value of each `metadata` element in the document."""
        try:
            return json.loads(self._compiler(source).query("metadata", field="value"))
        except RuntimeError:
            self.pdf(source)  # only an export tells the cause apart from Typst's report of it
            raise

    def _exported(self, source: str, **options: Any) -> Any:
        try:
            return self._compiler(source).compile(**options)
        except typst.TypstError as error:
            raise BadInput(error.message.removeprefix("panicked with: ").strip('"')) from None

    def _compiler(self, source: str) -> typst.Compiler:
        (main := self.folder / "main.typ").write_text(self._preamble + source, encoding="utf-8")
        return typst.Compiler(main, root=self.folder, font_paths=self._fonts)
