"""Font files, and bytes that depend on no font or setting of the machine."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from matplotlib.figure import Figure

import duallyflat
from duallyflat import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.layout.fonts import MODERN, TIMES, typeface
from duallyflat.layout.typeset import typeset
from tests.support.layout_check import figure_faults
from tests.support.papers import BUNDLED, fonts_of, needs_tex, page_of, small_font


def test_a_font_file_sets_what_it_has_and_bundled_fonts_the_rest(tmp_path):
    face = typeface(small_font(tmp_path / "small.ttf"), MODERN)
    assert typeset("iiii", face).width == pytest.approx(typeset("mmmm", face).width, rel=0.01)
    ours, bundled = (typeset("é", each).runs[0].glyphs.path for each in (face, TIMES))
    assert ours.vertices == pytest.approx(bundled.vertices)
    with pytest.raises(BadInput, match="no font has '図'"):
        typeset("図", face)


@pytest.mark.parametrize("venue", ["icml", "jmlr", "beamer"])
def test_a_figure_in_a_font_file_loses_no_character(made, tmp_path, venue, caplog):
    font = small_font(tmp_path / "small.ttf")
    pdf = made("three-geodesics", "pdf", FigureOptions(venue, font=font))
    assert "SmallMono" in fonts_of(pdf)
    assert not any("LastResort" in name for name in fonts_of(pdf))
    assert "e1.331,m1.325,Fisher–Rao(FR)1.307" in "".join(page_of(pdf).extract_text().split())
    assert not [record for record in caplog.records if record.name.startswith("matplotlib")]
    assert figure_faults(duallyflat.figure("three-geodesics", venue=venue, font=font)) == []


def test_a_font_with_postscript_outlines_is_drawn_not_embedded(made, tmp_path):
    pen = T2CharStringPen(500, None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 0))
    pen.lineTo((200, 500))
    pen.closePath()
    builder, names = FontBuilder(1000, isTTF=False), [".notdef", "e"]
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord("e"): "e"})
    builder.setupCFF("Wedge", {}, dict.fromkeys(names, pen.getCharString()), {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (500, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Wedge", "styleName": "Regular", "psName": "Wedge"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "wedge.otf")
    paper = FigureOptions(font=str(tmp_path / "wedge.otf"))
    assert fonts_of(made("pythagoras", "pdf", paper)) == {}
    assert made("pythagoras", "pdf", paper) != made("pythagoras", "pdf", FigureOptions(outlines=True))


@pytest.mark.parametrize("content", [b"", b"not a font", (BUNDLED / "cmr10.ttf").read_bytes()[:200]], ids=len)
def test_a_file_that_is_not_a_font_is_refused(tmp_path, content):
    (tmp_path / "bad.ttf").write_bytes(content)
    with pytest.raises(BadInput, match="is not a font"):
        typeface(str(tmp_path / "bad.ttf"), MODERN)


WRITE_ALL = """
import sys
from pathlib import Path
from matplotlib.figure import Figure
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.writers.figure_files import write_function, write_topic

def own():
    axes = Figure().subplots(subplot_kw={"title": "loss $x^2$"})
    axes.scatter([0, 1], [-1, 1])
    axes.bar([0], [1], hatch="/")
    axes.imshow([[0, 1]])
    return axes.figure

tex = sys.argv[1] == "usetex"
papers = {"icml": FigureOptions(usetex=tex), "jmlr": FigureOptions("jmlr", usetex=tex)}
papers["file"] = FigureOptions(font=sys.argv[2])
for name, paper in list(papers.items())[:: int(sys.argv[3])]:
    for kind in ("pdf", "svg", "png", "tex", "csv", "json"):
        write_topic("tangent-gap", {}, paper, kind, Path(f"out-{name}.{kind}"), "a")
    for kind in ("pdf", "svg", "png", "tex"):
        write_function(own, paper, kind, Path(f"out-own-{name}.{kind}"), "a", None)
"""


@pytest.mark.parametrize("text", ["mathtext", pytest.param("usetex", marks=[pytest.mark.slow, needs_tex])])
@pytest.mark.slow
def test_bytes_depend_on_the_inputs_alone(tmp_path, text):
    plain, odd = tmp_path / "plain", tmp_path / "Zoë's 図"
    # The second has its own settings, and system fonts that are named as the bundled ones are.
    for family in ("STIXGeneral", "cmr10", "cmmi10", "DejaVu Sans"):
        small_font(odd / ".fonts" / f"{family}.ttf", family)
    (odd / "matplotlibrc").write_text("font.size: 30\nsavefig.bbox: tight\nmathtext.default: bf\n")
    home = {"HOME": str(odd), "MPLCONFIGDIR": str(odd), "SOURCE_DATE_EPOCH": "86400", "TZ": "Asia/Tokyo"}
    outputs = []
    for folder, order, changes in ((plain, "1", {"PYTHONHASHSEED": "1"}), (odd, "-1", home)):
        font = small_font(folder / "small.ttf")
        command = [sys.executable, "-c", WRITE_ALL, text, font, order]
        done = subprocess.run(command, cwd=folder, env=os.environ | changes, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        outputs.append({path.name: path.read_bytes() for path in folder.glob("out-*")})
    assert "STIXGeneral.ttf" in re.findall(r"\.fonts/([\w.]+)", next(odd.glob("fontlist*")).read_text())
    assert len(outputs[0]) == 30
    assert [name for name in outputs[0] if outputs[0][name] != outputs[1][name]] == []
    for content in outputs[0].values():
        assert not re.search(rb"CreationDate|dc:date|site-packages|" + re.escape(bytes(tmp_path)), content)


def test_the_order_of_fonts_in_a_pdf_does_not_depend_on_their_folders(made, tmp_path):
    def with_fonts_in(first, second):
        def draw():
            figure = Figure()
            for folder, name in ((first, "One"), (second, "Two")):
                figure.text(0.5, 0.5, name, font=Path(small_font(tmp_path / folder / f"{name}.ttf", name)))
            return figure

        return made(draw, "pdf")

    assert with_fonts_in("a", "b") == with_fonts_in("d", "c")
