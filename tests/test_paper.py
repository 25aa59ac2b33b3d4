"""Files for papers: their size, fonts, captions, curves and bytes. Only the slow tests need TeX."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from fontTools import subset
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from pypdf import PdfReader

import duallyflat
from duallyflat import BadInput
from duallyflat.diagrams.catalog import entry
from duallyflat.diagrams.themes import Look
from duallyflat.figures.venues import Paper, checked_venue, checked_width
from duallyflat.layout.typeset import MODERN, TIMES, typeface, typeset
from duallyflat.pipeline.figure_files import write_function, write_topic

from .cases import AWKWARD, DEFAULTS, MORE_TYPED, TOPICS, TYPED, each
from .layout_check import figure_faults
from .painted import distance_to

BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
ICML = Paper()
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")


@pytest.fixture
def made(tmp_path):
    """The bytes of a topic's file, or of a function's."""

    def make(source, kind, paper=ICML, stem="plot", rc_file=None, **params):
        draft = tmp_path / "draft.tmp"
        if callable(source):
            write_function(source, paper, kind, draft, stem, rc_file)
        else:
            write_topic(source, params, paper, kind, draft, stem)
        return draft.read_bytes()

    return make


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


@pytest.mark.parametrize(
    ("venue", "width", "inches", "font"),
    [
        ("neurips", "column", 5.5, "STIXGeneral-Regular"),
        ("iclr", "full", 5.5, "STIXGeneral-Regular"),
        ("ICML", "Full", 6.75, "STIXGeneral-Regular"),
        ("aistats", "column", 3.25, "Cmr10"),
        ("jmlr", "column", 6, "Cmr10"),
        ("ieee", "full", 7.16, "STIXGeneral-Regular"),
        ("lncs", "column", 122 / 25.4, "Cmr10"),
        ("beamer", "column", 140 / 25.4, "DejaVuSans"),
        ("8.5cm", "column", 8.5 / 2.54, "STIXGeneral-Regular"),
        ("jmlr", "240pt", 240 / 72.27, "Cmr10"),
        ("ieee", "50 mm", 50 / 25.4, "STIXGeneral-Regular"),
    ],
)
@pytest.mark.parametrize("source", ["three-geodesics", losses])
def test_the_page_has_the_venues_width_and_font(made, source, venue, width, inches, font):
    pdf = made(source, "pdf", Paper(venue, width))
    assert float(page_of(pdf).mediabox.width) == pytest.approx(72 * inches, abs=1e-6)
    assert font in fonts_of(pdf)
    assert set(fonts_of(pdf).values()) == {"/Type0"}


@pytest.mark.parametrize("topic", TOPICS)
def test_no_type_is_under_six_points_at_the_narrowest(topic):
    figure = duallyflat.figure(topic, venue="ieee", width="5cm")
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 6


@pytest.mark.parametrize("family", ["gaussian", "categorical"])
def test_a_figure_fits_on_a_slide(family):
    assert duallyflat.figure("chart-bending", venue="beamer", family=family).get_figheight() < 80 / 25.4


def test_words_and_formulas_in_the_footer_share_a_baseline(made):
    heights = {}
    page_of(made("three-geodesics", "pdf", Paper("beamer"))).extract_text(
        visitor_text=lambda text, page, line, *_: heights.update({text.strip(): page[5] + line[5]})
    )
    assert heights["= (1.5, 1.5)"] == pytest.approx(heights["dots: halfway in time"], abs=0.01)


def test_widths_have_one_spelling():
    typed = [" FULL ", "3.25 in", "8,50CM", "85.mm", "21pc"]
    assert [checked_width(text) for text in typed] == ["full", "3.25in", "8.5cm", "85mm", "21pc"]
    assert [checked_venue(text) for text in ("NeurIPS", "240 pt")] == ["neurips", "240pt"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": "8.5"}, "no unit.*8.5cm"),
        ({"width": 8.5}, "no unit"),
        ({"width": "300px"}, "unknown unit 'px'"),
        ({"width": "4.9cm"}, "from 5cm to 50cm"),
        ({"width": "-8cm"}, "from 5cm to 50cm"),
        ({"venue": "99in"}, "from 5cm to 50cm"),
        ({"width": "colum"}, "did you mean 'column'"),
        ({"width": "nancm"}, "a length such as"),
        ({"venue": "nips"}, "did you mean 'neurips'"),
        ({"font": "Helvetica"}, "modern, times, sans, or give the path"),
        ({"font": "missing.ttf"}, "cannot read the font missing.ttf"),
        ({"colours": {"e": "blue"}}, "write it as in"),
        ({"font": str(BUNDLED / "cmss10.ttf"), "usetex": True}, "usetex cannot use a font file"),
    ],
)
def test_bad_options_get_one_line(options, message):
    with pytest.raises(BadInput, match=message) as caught:
        duallyflat.figure("tangent-gap", **options)
    assert "\n" not in str(caught.value)


def test_venues_import_nothing_heavy():
    code = "import sys, duallyflat.figures.venues; print({'numpy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_colours_are_replaced(made):
    svg = made("three-geodesics", "svg", Paper(look=Look("light", (("e", "#123456"),))))
    assert b"#123456" in svg
    assert b"#0072b2" not in svg


@pytest.mark.parametrize("source", ["tangent-gap", losses])
def test_outlined_text_needs_no_font(made, source):
    assert fonts_of(made(source, "pdf", Paper(outlines=True))) == {}
    # The words are still there: the picture has as much ink.
    plain, outlined = (
        255 - np.asarray(Image.open(io.BytesIO(made(source, "png", Paper(outlines=on)))).convert("L")).mean()
        for on in (False, True)
    )
    assert outlined == pytest.approx(plain, rel=0.05)


@pytest.mark.parametrize(
    ("source", "title", "said"),
    [("tangent-gap", entry("tangent-gap").message, "probe = 2"), (losses, "a <b> & 図", "loss; step")],
)
def test_svg_has_a_title_a_description_and_no_need_of_fonts(made, source, title, said):
    root = ET.fromstring(made(source, "svg", stem="a <b> & 図"))
    assert root.find("{*}title").text == title
    assert said in root.find("{*}desc").text
    assert not root.findall(".//{*}text")


@each(DEFAULTS[::3] + [(topic, {}) for topic in TOPICS])
def test_descriptions_hold_no_markup(made, topic, params):
    assert not re.search(r"[\\${}]", PdfReader(io.BytesIO(made(topic, "pdf", **params))).metadata.subject)


def test_without_tex_only_usetex_is_refused(made, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    for source in ("pythagoras", losses):
        assert all(made(source, kind) for kind in ("pdf", "tex"))
        with pytest.raises(BadInput, match=r"needs the program latex.*turn usetex off"):
            made(source, "pdf", Paper(usetex=True))


def test_tex_states_the_message_and_parameters(made):
    tex = made("tangent-gap", "tex", stem="gap_1", potential="x^4", base=-0.5, probe=1).decode()
    assert r"\includegraphics{gap_1.pdf}" in tex
    assert r"\label{fig:gap_1}" in tex
    assert entry("tangent-gap").message in tex
    assert r"potential~=~\texttt{x\^{}4}; base~=~${-0.5}$; probe~=~${1}$." in tex


@pytest.mark.parametrize(
    ("venue", "width", "name"),
    [
        ("icml", "column", "figure"),
        ("icml", "full", "figure*"),
        ("ieee", "12cm", "figure*"),
        ("neurips", "full", "figure"),
        ("12cm", "column", "figure"),
    ],
)
@pytest.mark.parametrize("source", ["pythagoras", losses])
def test_only_a_figure_across_two_columns_is_starred(made, source, venue, width, name):
    assert made(source, "tex", Paper(venue, width)).decode().startswith(rf"\begin{{{name}}}")


def test_a_name_that_tex_cannot_open_is_refused(made):
    with pytest.raises(BadInput, match="cannot include a file with '\"'"):
        made("pythagoras", "tex", stem='a "b"')


def test_written_points_are_on_the_curves_up_to_the_edge(made):
    report = json.loads(made("tangent-gap", "json", potential="exp", base=0.5, probe=2))
    panel = report["panels"]["graph"]
    ((x, y),) = (np.transpose(line) for line in panel["marks"]["graph"]["lines"])
    assert y == pytest.approx(np.exp(x), rel=5e-16, abs=0)
    assert y.max() == pytest.approx(panel["y"]["limits"][1], rel=1e-3)
    assert distance_to(np.column_stack([x, y]), np.array([[1, np.e]])) < 5e-3
    assert [x for x, _ in panel["marks"]["gap"]["lines"][0]] == [2, 2]


@each([(topic, {}) for topic in TOPICS] + AWKWARD[::4], slow=DEFAULTS + TYPED + AWKWARD)
def test_csv_holds_the_curves_of_the_json(made, topic, params):
    other = Paper("beamer", "6cm", Look("dark"), usetex=True)
    panels = json.loads(made(topic, "json", **params))["panels"]
    header, *rows = csv.reader(made(topic, "csv", other, **params).decode().splitlines())
    columns = dict(zip(header, np.array(rows, dtype=float).T, strict=True))
    for key, panel in panels.items():
        for name, mark in panel["marks"].items():
            points = np.column_stack([columns.pop(f"{key}.{name}.{axis}") for axis in "xy"])
            parts = np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
            lines = [line for part in parts if (line := part[~np.isnan(part[:, 0])].tolist())]
            assert lines == mark.get("lines", [mark.get("points")])
    assert not columns


def test_a_function_must_return_a_figure(made):
    with pytest.raises(BadInput, match="returned nothing, not a matplotlib Figure"):
        made(lambda: None, "pdf")
    with pytest.raises(BadInput, match="type Axes"):
        made(lambda: losses().axes[0], "pdf")
    with pytest.raises(ZeroDivisionError):
        made(lambda: 1 / 0, "pdf")


def test_a_function_keeps_its_own_size_and_cannot_get_type_3(made):
    def stubborn():
        import matplotlib.pyplot as plt

        plt.rcdefaults()
        plt.rcParams["savefig.bbox"] = "tight"
        return plt.subplots(figsize=(2, 1.5))[0]

    pdf = made(stubborn, "pdf")
    assert list(page_of(pdf).mediabox) == [0, 0, 144, 108]
    assert set(fonts_of(pdf).values()) == {"/Type0"}
    assert fonts_of(made(stubborn, "pdf", Paper(outlines=True))) == {}
    assert not sys.modules["matplotlib.pyplot"].get_fignums()


def test_a_function_obeys_its_rc_file_and_no_other_settings(made, tmp_path):
    rc_file = tmp_path / "matplotlibrc"
    rc_file.write_text("axes.facecolor: abcdef\nsvg.fonttype: none\nbackend: tkagg\n")
    plain = made(losses, "svg")
    with matplotlib.rc_context({"lines.linewidth": 9}):
        assert made(losses, "svg") == plain
        styled = made(losses, "svg", rc_file=rc_file)
        assert matplotlib.rcParams["lines.linewidth"] == 9
    assert b"#abcdef" in styled
    assert b"<text" not in styled


@pytest.mark.parametrize("width", ["5cm", "column"])
def test_a_functions_labels_stay_on_the_page(made, width):
    figures = []
    made(lambda: figures.append(losses()) or figures[0], "pdf", Paper(width=width))
    box = figures[0].get_tightbbox()
    assert min(box.min) >= 0
    assert (box.max <= figures[0].get_size_inches()).all()


def test_computer_modern_does_not_misprint_a_functions_words(made):
    def labelled(words, weight="normal"):
        return lambda: Figure().text(0.1, 0.5, words, weight=weight).figure

    modern = Paper("jmlr")
    assert list(fonts_of(made(labelled("loss"), "pdf", modern))) == ["Cmr10"]
    assert list(fonts_of(made(labelled("loss", "bold"), "pdf", modern))) == ["Cmb10"]
    assert list(fonts_of(made(labelled("a_b < 5°"), "pdf", modern))) == ["STIXGeneral-Regular"]
    assert "Rényi" in page_of(made(labelled("Rényi $x$"), "pdf", modern)).extract_text()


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
    pdf = made("three-geodesics", "pdf", Paper(venue, look=Look("light", font=font)))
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
    paper = Paper(look=Look("light", font=str(tmp_path / "wedge.otf")))
    assert fonts_of(made("pythagoras", "pdf", paper)) == {}
    assert made("pythagoras", "pdf", paper) != made("pythagoras", "pdf", Paper(outlines=True))


@pytest.mark.parametrize("content", [b"", b"not a font", (BUNDLED / "cmr10.ttf").read_bytes()[:200]], ids=len)
def test_a_file_that_is_not_a_font_is_refused(tmp_path, content):
    (tmp_path / "bad.ttf").write_bytes(content)
    with pytest.raises(BadInput, match="is not a font"):
        typeface(str(tmp_path / "bad.ttf"), MODERN)


WRITE_ALL = """
import sys
from pathlib import Path
from matplotlib.figure import Figure
from duallyflat.diagrams.themes import Look
from duallyflat.figures.venues import Paper
from duallyflat.pipeline.figure_files import write_function, write_topic

def own():
    axes = Figure().subplots(subplot_kw={"title": "loss $x^2$"})
    axes.scatter([0, 1], [-1, 1])
    axes.bar([0], [1], hatch="/")
    axes.imshow([[0, 1]])
    return axes.figure

tex = sys.argv[1] == "usetex"
papers = {"icml": Paper(usetex=tex), "jmlr": Paper("jmlr", usetex=tex)}
papers["file"] = Paper(look=Look("light", font=sys.argv[2]))
for name, paper in list(papers.items())[:: int(sys.argv[3])]:
    for kind in ("pdf", "svg", "png", "tex", "csv", "json"):
        write_topic("tangent-gap", {}, paper, kind, Path(f"out-{name}.{kind}"), "a")
    for kind in ("pdf", "svg", "png", "tex"):
        write_function(own, paper, kind, Path(f"out-own-{name}.{kind}"), "a", None)
"""


@pytest.mark.parametrize("text", ["mathtext", pytest.param("usetex", marks=[pytest.mark.slow, needs_tex])])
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


@pytest.mark.slow
@needs_tex
@pytest.mark.parametrize("venue", ["icml", "aistats", "beamer"])
@each([(topic, {}) for topic in TOPICS] + TYPED + DEFAULTS[1::6] + MORE_TYPED[::7])
def test_usetex_embeds_type_1_and_keeps_labels_clear(made, topic, params, venue):
    assert set(fonts_of(made(topic, "pdf", Paper(venue, usetex=True), **params)).values()) == {"/Type1"}
    assert figure_faults(duallyflat.figure(topic, venue=venue, usetex=True, **params)) == []


def compiled(folder, preamble, body):
    """The text of the paper, which pdflatex must set with no box even slightly overfull."""
    source = rf"{preamble}\usepackage{{graphicx}}\graphicspath{{{{assets/}}}}\hfuzz=0.001pt"
    (folder / "paper.tex").write_text(f"{source}\n\\begin{{document}}\n{body}\n\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    for _ in range(2):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(r"Overfull.*|Float too large.*|.*undefined.*|.*multiply.*", done.stdout)
    return "".join(page.extract_text() for page in PdfReader(folder / "paper.pdf").pages)


def require(file):
    if subprocess.run(["kpsewhich", file], capture_output=True).returncode:
        pytest.skip(f"needs {file}")


@pytest.mark.slow
@needs_tex
@pytest.mark.parametrize(
    ("venue", "document"),
    [("icml", "article"), ("ieee", "IEEEtran"), ("lncs", "llncs"), ("240pt", "article")],
)
def test_a_paper_compiles_with_no_overfull_box(tmp_path, venue, document):
    require(f"{document}.cls")
    preamble = {
        "icml": r"\documentclass[twocolumn]{article}\textwidth=6.75in\columnsep=0.25in\textheight=9in",
        "240pt": r"\documentclass{article}\textwidth=240pt",
    }.get(venue, rf"\documentclass{{{document}}}")
    cases = [(topic, {}) for topic in TOPICS] + [
        ("pythagoras", {"family": "categorical", "tilt": 20}),
        ("tangent-gap", {"potential": "x²+π·exp(x)" + "+x^4/4" * 12, "domain": "x ≥ −3", "base": 1e-9}),
    ]
    (tmp_path / "assets").mkdir()
    body = ""
    for width in ("column", "full"):
        for number, (topic, params) in enumerate(cases):
            stem = f"{width}{number}"
            for kind in ("pdf", "tex"):
                write_topic(
                    topic, params, Paper(venue, width), kind, tmp_path / f"assets/{stem}.{kind}", stem
                )
            body += rf"See \ref{{fig:{stem}}}.\input{{assets/{stem}}}\clearpage "
    assert compiled(tmp_path, preamble, body).count("softplus") == 4


@pytest.mark.slow
@needs_tex
@pytest.mark.parametrize("topic", TOPICS)
def test_a_slide_holds_a_title_the_figure_and_its_caption(tmp_path, topic):
    require("beamer.cls")
    for kind in ("pdf", "tex"):
        write_topic(topic, {}, Paper("beamer"), kind, tmp_path / f"shown.{kind}", "shown")
    body = r"\begin{frame}{Title}\input{shown}\end{frame}"
    assert "Parameters" in compiled(tmp_path, r"\documentclass[aspectratio=169]{beamer}", body)


@pytest.mark.slow
@needs_tex
def test_any_name_and_caption_compile(tmp_path):
    stems = [
        "two words",
        "two  gaps",
        "Zoë's",
        "図",
        "a_b",
        "50%",
        "#1",
        "a&b",
        "$5",
        "~a^^b",
        "v1.2",
        "[a],b=c",
    ]
    (tmp_path / "assets").mkdir()
    for number, stem in enumerate(stems):
        write_function(losses, ICML, "pdf", tmp_path / "assets" / f"{stem}.pdf", stem, None)
        write_function(losses, ICML, "tex", tmp_path / f"{number}.tex", stem, None)
    text = compiled(
        tmp_path, r"\documentclass{article}", "".join(rf"\input{{{n}}}" for n in range(len(stems)))
    )
    assert all(said in text for said in ("50%", "#1", "a&b", "$5", "[U+56F3]", "[a],b=c"))


@pytest.mark.slow
@needs_tex
def test_pgfplots_reads_the_csv(tmp_path):
    require("pgfplots.sty")
    write_topic("three-geodesics", {}, ICML, "csv", tmp_path / "paths.csv", "paths")
    plot = r"\addplot table[col sep=comma, x=ordinary.e.x, y=ordinary.e.y] {paths.csv};"
    body = rf"\begin{{tikzpicture}}\begin{{axis}}[unbounded coords=jump]{plot}\end{{axis}}\end{{tikzpicture}}"
    ticks = compiled(tmp_path, r"\documentclass{article}\usepackage{pgfplots}", body)
    assert "1.4" in "".join(ticks.split()).replace(":", ".")
