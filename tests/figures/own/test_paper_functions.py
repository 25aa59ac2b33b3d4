"""Users' own figures: all of them on the page, every character printed, and topics drawn inside them."""

import io
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.textpath import TextPath
from PIL import Image

import duallyflat
from duallyflat import BadInput
from duallyflat.figures.own import functions
from duallyflat.figures.venues import FigureOptions
from tests.support.own_figures import LONG, SPILLING, figure_legend, headings, lines, surface
from tests.support.papers import fonts_of, losses, page_of, small_font
from tests.support.projects import build, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

QUICK = ("below", "right of a grid", "out of the layout", "surface", "rotated ticks", "topic_with_a_heading")
# As matplotlib leaves these, one plot lies on another's words. They have so many times the words of these.
ALIKE = {
    "surfaces": (2, "surface"),
    "stock surfaces": (2, "surface"),
    "surface_and_colorbar": (1, "surface"),
    "rows of rotated ticks": (2, "rotated ticks"),
}


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def red_ink(png):
    image = pixels(png)
    return ((image[..., 0] - image[..., 1]) * (image[..., 1] == image[..., 2])).clip(0).sum()


def uncut(function):
    """The figure as matplotlib draws it, on a sheet with room to spare all round."""

    def draw():
        figure, sheet = function(), io.BytesIO()
        with warnings.catch_warnings(action="ignore"):
            figure.savefig(sheet, bbox_inches=figure.bbox_inches.padded(2.5))
        sheets.append(sheet.getvalue())
        plt.close(figure)
        return Figure()

    sheets = []
    functions.printed(draw, FigureOptions(), "png", "a", None)
    return sheets[0]


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in SPILLING]
)
def test_all_that_is_drawn_is_on_the_page_at_its_true_size(made, name):
    png = made(SPILLING[name], "png")
    image = pixels(png)
    assert image.shape[1] == 300 * (6 if name == "facets" else 3.25)
    assert min(edge.min() for edge in (image[0], image[-1], image[:, 0], image[:, -1])) == 255
    times, other = ALIKE.get(name, (1, name))
    assert red_ink(png) == pytest.approx(times * red_ink(uncut(SPILLING[other])), rel=0.03)


def test_every_format_has_the_venues_width(made):
    def draw():
        return figure_legend("upper left", (1, 0))

    page, found = page_of(made(draw, "pdf")), {}
    page.extract_text(
        visitor_text=lambda text, outer, inner, _, size: found.update(
            {text.strip(): (outer[4] + inner[4], outer[5] + inner[5], size * outer[0] * inner[0])}
        )
    )
    x, y, size = found["gradient 1"]
    assert (float(page.mediabox.width), size) == pytest.approx((234, 7))
    assert 180 < x < 234 - 28
    assert 0 < y < 15
    assert b'width="234pt"' in made(draw, "svg")
    assert made(draw, "tex").startswith(rb"\begin{figure}")


def test_a_size_of_the_functions_own_is_kept(made):
    assert list(page_of(made(lambda: headings(figsize=(3, 2)), "pdf")).mediabox) == [0, 0, 216, 144]


@pytest.mark.parametrize("layout", [None, "tight", "constrained"])
def test_a_figure_that_fits_is_left_alone(made, layout):
    plain = io.BytesIO()

    def draw():
        return lines(figsize=(6, 5), layout=layout)[0]

    def with_a_copy():
        copy = draw()
        copy.get_tightbbox()
        copy.savefig(plain)
        plt.close(copy)
        return draw()

    assert (pixels(made(with_a_copy, "png")) == pixels(plain.getvalue())).all()


def test_room_left_for_a_legend_stays_clear(made):
    figure = []
    made(lambda: figure.append(SPILLING["room_left_by_hand"]()) or figure[0], "png")
    assert figure[0].axes[0].get_position().x1 < 0.72


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda axes: axes.set_title(" ".join(LONG)), "the text 'a rather"),
        (lambda axes: axes.text(500, 0, "astray"), "the text 'astray'"),
        (lambda axes: axes.legend(LONG * 2, loc=(0, 1), ncols=2, columnspacing=9), "a legend"),
    ],
)
def test_what_cannot_fit_is_refused(made, spoil, cause):
    with pytest.raises(BadInput, match=f"{cause}.* cannot fit.*3.25 by.*`width`"):
        made(lambda: spoil(lines()[1]).figure, "tex")


def styled(axes):
    plt.rcdefaults()
    axes.text(0.5, 2000, "図", family="monospace", weight="bold")


WRITTEN = {
    "title": lambda axes: axes.set_title("a 図"),
    "ticks": lambda axes: axes.xaxis.set_major_formatter("{x}図"),
    "legend": lambda axes: axes.legend(["図"]),
    "table": lambda axes: axes.table([["図"]], loc="center"),
    "beside a formula": lambda axes: axes.set_xlabel("図 1, é $x^2$"),
    "in a formula": lambda axes: axes.set_xlabel(r"$x_{図} + \mathrm{図}$"),
    "marker": lambda axes: axes.plot([2000], marker="$図$"),
    "path": lambda axes: axes.add_patch(PathPatch(TextPath((0, 0), "図"))),
    "another style": styled,
}


def writing(name):
    def draw():
        figure, axes = lines()
        WRITTEN[name](axes)
        figure.tight_layout()
        return figure

    return draw


def font_with(char):
    """It looks like an X."""
    font = TTFont(small_font(Path("small.ttf")))
    for table in font["cmap"].tables:
        table.cmap |= {ord(char): table.cmap[ord("X")]} if table.isUnicode() else {}
    font.save("own.ttf")
    return "own.ttf"


@pytest.mark.parametrize("name", WRITTEN)
def test_a_character_needs_a_font_that_has_it(made, name, caplog):
    with pytest.raises(BadInput, match=r"no font has '図' \(U\+56F3.*`font`"):
        made(writing(name), "pdf")
    pdf = made(writing(name), "pdf", FigureOptions("jmlr", font=font_with("図")))
    assert not any("LastResort" in font for font in fonts_of(pdf))
    assert ("図" in page_of(pdf).extract_text()) == (name not in ("marker", "path"))
    assert not [record for record in caplog.records if record.name.startswith("matplotlib")]


@pytest.mark.parametrize(
    ("kind", "outlines"), [("svg", False), ("png", False), ("tex", False), ("pdf", True)]
)
def test_no_format_prints_a_box(made, kind, outlines):
    with pytest.raises(BadInput, match="no font has '図'"):
        made(lambda: surface().axes[0].set_zlabel("図").figure, kind, FigureOptions(outlines=outlines))


def test_text_that_is_not_drawn_needs_no_font(made):
    def hidden():
        figure = writing("title")()
        figure.axes[0].title.set_visible(False)
        return figure

    assert made(hidden, "pdf")


def test_a_backslash_that_python_took_is_named(made):
    with pytest.raises(BadInput, match=r"control character '\\t'.*raw string"):
        made(lambda: losses().suptitle("\theta").figure, "pdf")


def test_a_topic_inside_a_function_is_the_topic_on_that_paper(made):
    paper = FigureOptions("aistats", "full", "dark", (("e", "#123456"),), "sans", outlines=True)

    def inside():
        return duallyflat.figure("tangent-gap")

    assert (pixels(made(inside, "png", paper)) == pixels(made("tangent-gap", "png", paper))).all()
    assert fonts_of(made(inside, "pdf", paper)) == {}
    assert made(inside, "tex", paper).startswith(rb"\begin{figure*}")
    after = inside()
    assert (after.get_figwidth(), after.get_facecolor()) == (3.25, (1, 1, 1, 1))


def test_a_functions_own_arguments_win(made):
    def inside():
        return duallyflat.figure("tangent-gap", venue="8cm", theme="light", font="times", outlines=False)

    paper = FigureOptions("jmlr", "12cm", "dark", font="sans", outlines=True)
    assert (
        pixels(made(inside, "png", paper)) == pixels(made("tangent-gap", "png", FigureOptions("8cm")))
    ).all()
    assert "STIXGeneral-Regular" in fonts_of(made(inside, "pdf", paper))


def test_what_a_function_draws_follows_the_papers_notation():
    code = """import duallyflat
def plot():
    figure, plot = duallyflat.figure("pythagoras", panels=1), duallyflat.Plot()
    plot.point((0, 1), "$P_7$")
    plot.draw(figure.add_axes((0.7, 0.4, 0.25, 0.3)))
    return figure
"""
    asset = 'defaults.notation.P = "Z"\nassets.a.figure = "plots.py:plot"\n'
    write({"plots.py": code, "duallyflat.toml": asset})
    build()
    text = "".join(page_of(Path("assets/a.pdf").read_bytes()).extract_text().split())
    assert ("Z7" in text, "KL[Z:R]" in text, "P" in text) == (True, True, False)


def test_a_build_hands_its_paper_to_the_function():
    code = """import duallyflat
def plot():
    figure = duallyflat.figure("tangent-gap")
    figure.suptitle("Added", y=1.1)
    return figure
"""
    asset = '[assets.a]\nfigure = "plots.py:plot"\nformats = ["png"]\nvenue = "neurips"\ntheme = "dark"\n'
    write({"plots.py": code, "duallyflat.toml": asset})
    build()
    image = pixels(Path("assets/a.png").read_bytes())
    assert image.shape[1] == 1650
    assert image[0, 0].tolist() == [0x10, 0x13, 0x18]
    assert image[:40].max() == 0xF2  # the added words are in the theme's ink
