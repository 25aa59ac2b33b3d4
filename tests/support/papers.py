"""Figures, fonts and PDF readers that the tests of paper output share."""

import io
import shutil
from pathlib import Path

import matplotlib
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont
from matplotlib.figure import Figure
from pypdf import PdfReader

from duallyflat.figures.venues import FigureOptions

BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
ICML = FigureOptions()
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")


def losses():
    figure = Figure()
    axes = figure.subplots()
    axes.plot([0, 1, 2], [-12000, 3000, 500], "o-", label=r"train $\alpha$")
    axes.set(xlabel="step", ylabel="loss")
    axes.legend()
    return figure


def page_of(pdf):
    (page,) = PdfReader(io.BytesIO(pdf)).pages
    return page


def fonts_of(pdf):
    """Each font's name, less the prefix of its subset, and its type."""
    fonts = (font.get_object() for font in page_of(pdf)["/Resources"]["/Font"].values())
    return {font["/BaseFont"].partition("+")[2]: font["/Subtype"] for font in fonts}


def small_font(path, family="Small Mono"):
    """A monospaced font with ASCII letters and spaces alone."""
    font, cutter = TTFont(BUNDLED / "DejaVuSansMono.ttf", recalcTimestamp=False), subset.Subsetter()
    cutter.populate(unicodes=[32, *range(65, 91), *range(97, 123)])
    cutter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 4, 6):
            record.string = family.replace(" ", "") if record.nameID == 6 else family
    path.parent.mkdir(parents=True, exist_ok=True)
    font.save(path)
    return str(path)
