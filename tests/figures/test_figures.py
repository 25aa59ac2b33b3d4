import io
import xml.etree.ElementTree as ET

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from pypdf import PdfReader

import duallyflat
from duallyflat.diagrams.core.themes import THEMES
from tests.support.cases import PLAIN
from tests.support.painted import blob_centre, distance_to, rgb, run
from tests.support.sweeps import sweep


def artist(figure, gid):
    return figure.findobj(lambda each: each.get_gid() == gid)[0]


def pixels_of(figure, dpi):
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=dpi)
    return np.asarray(Image.open(file).convert("RGB"), dtype=float)


@pytest.mark.parametrize("theme", THEMES)
def test_painted_points_are_where_the_geometry_says(theme):
    figure = duallyflat.figure("three-geodesics", p=(-1, 0.8), q=(2, 1.25), width="full", theme=theme)
    pixels, ink = pixels_of(figure, 600), THEMES[theme]["ink"]
    charts = {
        "ordinary": lambda mean, width: (mean, width),
        "natural": lambda mean, width: (mean / width**2, -0.5 / width**2),
        "expectation": lambda mean, width: (mean, mean**2 + width**2),
    }
    assert [axes.get_label() for axes in figure.axes] == list(charts)
    for axes, chart in zip(figure.axes, charts.values(), strict=True):

        def on_page(point, axes=axes, chart=chart):
            x, y = axes.transData.transform(chart(*point)) * 600 / figure.dpi
            return np.array([x, len(pixels) - y])

        for point in ((-1, 0.8), (2, 1.25)):
            assert blob_centre(pixels, ink, on_page(point), 30) == pytest.approx(on_page(point), abs=1)
        # A third of the way along the e-geodesic, precisions and weighted means are blended.
        precision = (2 / 0.8**2 + 1 / 1.25**2) / 3
        x, y = on_page(((-2 / 0.8**2 + 2 / 1.25**2) / 3 / precision, precision**-0.5)).astype(int)
        assert pixels[y, x] == pytest.approx(rgb(THEMES[theme]["e"]), abs=2)


def test_lines_hold_chart_coordinates_and_stay_in_their_panel():
    figure = duallyflat.figure("tangent-gap", potential="exp", base=0.5, probe=2)
    x, y = artist(figure, "graph.graph").get_data()
    assert distance_to(np.column_stack([x, y]), np.array([[1, np.e], [2, np.e**2]])).max() < 1e-3
    assert y[1:-1] == pytest.approx(np.exp(x[1:-1]), rel=1e-12)
    assert y.max() == pytest.approx(figure.axes[0].get_ylim()[1], rel=1e-3)
    assert artist(figure, "graph.gap").get_xydata() == pytest.approx(
        np.array([[2, 2.5 * np.exp(0.5)], [2, np.e**2]])
    )


def test_it_is_a_figure_that_can_be_edited():
    figure = duallyflat.figure("legendre-intercept")
    assert isinstance(figure, Figure)
    before = pixels_of(figure, 72)
    figure.axes[0].set_xlabel("logit")
    figure.axes[0].plot([0, 1], [1, 2])
    assert (pixels_of(figure, 72) != before).any()


def test_geodesics_differ_by_more_than_colour():
    figure = duallyflat.figure("three-geodesics")
    patterns = {
        str(artist(figure, f"ordinary.{name}")._unscaled_dash_pattern) for name in ("e", "m", "fisher")
    }
    assert len(patterns) == 3
    assert {"e", "m", "FR"} <= {text.get_text() for text in figure.axes[0].texts}


PAGES = [
    ("icml", "column", 3.25),
    ("ICML", "full", 6.75),
    ("ieee", "column", 3.5),
    ("lncs", "full", 122 / 25.4),
]


@sweep(PLAIN, seed=6, covering=(), size=PAGES)
def test_pdf_is_vector_at_printed_size_with_embedded_truetype(topic, params, size):
    venue, width, inches = size
    figure, file = duallyflat.figure(topic, venue=venue, width=width, **params), io.BytesIO()
    figure.savefig(file, format="pdf")
    (page,) = PdfReader(file).pages
    assert float(page.mediabox.width) == pytest.approx(72 * inches, abs=0.1)
    assert not page.images
    assert {font.get_object()["/Subtype"] for font in page["/Resources"]["/Font"].values()} == {"/Type0"}
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 6


@pytest.mark.parametrize("kind", ["pdf", "svg", "png"])
def test_bytes_ignore_matplotlib_settings(kind, tmp_path):
    run("figure", "pythagoras", "-o", tmp_path / f"plain.{kind}")
    mine = {
        "font.size": 30,
        "axes.grid": True,
        "savefig.bbox": "tight",
        "text.usetex": True,
        "pdf.fonttype": 3,
    }
    with matplotlib.rc_context(mine):
        run("figure", "pythagoras", "-o", tmp_path / f"mine.{kind}")
        assert matplotlib.rcParams["font.size"] == 30
    assert (tmp_path / f"plain.{kind}").read_bytes() == (tmp_path / f"mine.{kind}").read_bytes()


def test_svg_and_png_have_the_printed_size(tmp_path):
    for name in ("a.svg", "a.PNG"):
        assert run("figure", "chart-bending", "--width", "full", "-o", tmp_path / name).exit_code == 0
    root = ET.parse(tmp_path / "a.svg").getroot()
    assert root.get("width") == "486pt"
    assert not root.findall(".//{*}image")
    assert Image.open(tmp_path / "a.PNG").width == 6.75 * 300
