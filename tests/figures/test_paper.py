"""Files for papers: their size, type, captions and curves, from topics and from users' functions."""

import csv
import io
import json
import re
import subprocess
import sys
import xml.etree.ElementTree as ET

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from pypdf import PdfReader

import duallyflat
from duallyflat import BadInput
from duallyflat.diagrams.core.catalog import entry, load_topic
from duallyflat.figures.captions import topic_caption
from duallyflat.figures.venues import FigureOptions, checked_venue, checked_width
from tests.support.cases import AWKWARD, PLAIN, TOPICS, TYPED, USUAL
from tests.support.painted import distance_to
from tests.support.papers import BUNDLED, ICML, fonts_of, losses, page_of
from tests.support.sweeps import sweep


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
    pdf = made(source, "pdf", FigureOptions(venue, width))
    assert float(page_of(pdf).mediabox.width) == pytest.approx(72 * inches, abs=1e-6)
    assert font in fonts_of(pdf)
    assert set(fonts_of(pdf).values()) == {"/Type0"}


@pytest.mark.parametrize(
    ("venue", "full", "column"),
    [
        ("cvpr", "6.875in", "3.28125in"),
        ("iccv", "6.875in", "3.28125in"),
        ("aaai", "7in", "3.3125in"),
        ("acl", "16cm", "7.7cm"),
        ("acm", "506.295pt", "241.147pt"),
        ("springer", "31pc", "31pc"),
        ("springer-twocolumn", "160mm", "76mm"),
        ("elsevier", "468pt", "222pt"),
        ("mdpi", "18.47cm", "13.86cm"),
        ("aps", "510pt", "246pt"),
        ("siam", "5.125in", "5.125in"),
        ("article", "345pt", "345pt"),
    ],
)
def test_a_venue_has_the_lengths_of_its_latex_class(venue, full, column):
    assert FigureOptions(venue, "full").points == pytest.approx(FigureOptions(full).points)
    assert FigureOptions(venue).points == pytest.approx(FigureOptions(column).points)


def test_aaai_gets_nine_point_type_and_no_fonts(made):
    figure = duallyflat.figure("tangent-gap", venue="aaai")
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) == 9
    for source in ("tangent-gap", losses):
        assert fonts_of(made(source, "pdf", FigureOptions("aaai"))) == {}


def test_a_parameters_power_of_ten_is_mathematics_in_the_caption(made):
    assert b"base~=~$10^{-9}$" in made("tangent-gap", "tex", base=1e-9)


def test_a_wide_figure_for_mdpi_goes_into_the_margin(made):
    wide, narrow = (made("hessian", "tex", FigureOptions("mdpi", width)) for width in ("full", "column"))
    assert wide.startswith(rb"\begin{figure}[") and rb"\hss" in wide and rb"\hss" not in narrow


@pytest.mark.parametrize("topic", TOPICS)
def test_no_type_is_under_six_points_at_the_narrowest(topic):
    figure = duallyflat.figure(topic, venue="ieee", width="5cm")
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 6


@pytest.mark.parametrize("family", ["gaussian", "categorical"])
def test_a_figure_fits_on_a_slide(family):
    assert duallyflat.figure("chart-bending", venue="beamer", family=family).get_figheight() < 80 / 25.4


def test_words_and_formulas_in_the_footer_share_a_baseline(made):
    heights = {}
    page_of(made("three-geodesics", "pdf", FigureOptions("beamer"))).extract_text(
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
    svg = made("three-geodesics", "svg", FigureOptions(colours=(("e", "#123456"),)))
    assert b"#123456" in svg
    assert b"#0072b2" not in svg


@pytest.mark.parametrize("source", ["tangent-gap", losses])
def test_outlined_text_needs_no_font(made, source):
    assert fonts_of(made(source, "pdf", FigureOptions(outlines=True))) == {}
    # The words are still there: the picture has as much ink.
    plain, outlined = (
        255
        - np.asarray(
            Image.open(io.BytesIO(made(source, "png", FigureOptions(outlines=on)))).convert("L")
        ).mean()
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


@sweep(PLAIN + USUAL, seed=8)
def test_descriptions_hold_no_markup(topic, params):
    assert not re.search(r"[\\${}]", topic_caption("", load_topic(topic, params), ICML).description)


@sweep(PLAIN + USUAL[::3], seed=7, covering=["family"])
def test_a_pdfs_subject_holds_no_markup(made, topic, params):
    assert not re.search(r"[\\${}]", PdfReader(io.BytesIO(made(topic, "pdf", **params))).metadata.subject)


def test_without_tex_only_usetex_is_refused(made, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    for source in ("pythagoras", losses):
        assert all(made(source, kind) for kind in ("pdf", "tex"))
        with pytest.raises(BadInput, match=r"needs the program latex.*turn usetex off"):
            made(source, "pdf", FigureOptions(usetex=True))


def test_tex_states_the_message_and_parameters(made):
    tex = made("tangent-gap", "tex", stem="gap_1", potential="x^4", base=-0.5, probe=1).decode()
    assert r"\includegraphics{gap_1.pdf}" in tex
    assert r"\label{fig:gap_1}" in tex
    assert entry("tangent-gap").message in tex
    assert r"potential~=~$x^{4}$; base~=~${-0.5}$; probe~=~${1}$." in tex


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
    assert made(source, "tex", FigureOptions(venue, width)).decode().startswith(rf"\begin{{{name}}}")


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


@sweep(PLAIN + USUAL + TYPED + AWKWARD, seed=9)
def test_csv_holds_the_curves_of_the_json(made, topic, params):
    other = FigureOptions("beamer", "6cm", "dark", usetex=True)
    panels = json.loads(made(topic, "json", **params))["panels"]
    header, *rows = csv.reader(made(topic, "csv", other, **params).decode().splitlines())
    columns = dict(zip(header, np.array(rows, dtype=float).T, strict=True))
    for key, panel in panels.items():
        for name, mark in panel["marks"].items():
            points = np.column_stack([columns.pop(f"{key}.{name}.{axis}") for axis in "xy"])
            parts = np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
            lines = [line for part in parts if (line := part[~np.isnan(part[:, 0])].tolist())]
            assert lines == [line for line in mark.get("lines", [mark.get("points")]) if line]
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
    assert fonts_of(made(stubborn, "pdf", FigureOptions(outlines=True))) == {}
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
    made(lambda: figures.append(losses()) or figures[0], "pdf", FigureOptions(width=width))
    box = figures[0].get_tightbbox()
    assert min(box.min) >= 0
    assert (box.max <= figures[0].get_size_inches()).all()


def test_computer_modern_does_not_misprint_a_functions_words(made):
    def labelled(words, weight="normal"):
        return lambda: Figure().text(0.1, 0.5, words, weight=weight).figure

    modern = FigureOptions("jmlr")
    assert list(fonts_of(made(labelled("loss"), "pdf", modern))) == ["Cmr10"]
    assert list(fonts_of(made(labelled("loss", "bold"), "pdf", modern))) == ["Cmb10"]
    assert list(fonts_of(made(labelled("a_b < 5°"), "pdf", modern))) == ["STIXGeneral-Regular"]
    assert "Rényi" in page_of(made(labelled("Rényi $x$"), "pdf", modern)).extract_text()
