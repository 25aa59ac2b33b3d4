"""`plot.draw` in a user's own Axes, `plot.figure`, and a Plot in a notebook."""

import io
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path as Outline
from matplotlib.text import Text
from PIL import Image

from duallyflat import BadInput, Plot
from duallyflat.diagrams.core.themes import THEMES
from tests.support.layout_check import faults
from tests.support.painted import distance_to, rgb, run
from tests.support.papers import fonts_of, page_of
from tests.support.projects import build, edit, having, write
from tests.support.random_plots import random_plot

P, Q = (-1, 0.5), (2, 1.5)


def picture():
    plot = Plot("gaussian", ["ordinary", "natural"])
    plot.contours(lambda p: plot.family.kl(Q, p))
    plot.point(P, "$P$", name="p")
    plot.point(Q, "$Q$", name="q")
    plot.geodesic(P, Q, "m", "mixture", name="way")
    plot.graph([3, 2, 1], label="loss")
    return plot


def new_axes(size=(4, 3), **options):
    return FigureCanvasAgg(Figure(size, **options)).figure.subplots()


def ours(axes, kind):
    axes.figure.canvas.draw()
    return {each.get_gid().split(".", 1)[1]: each for each in axes.findobj(kind) if each.get_gid()}


def on_screen(line):
    return line.get_transform().transform(line.get_xydata())


def label_faults(axes):
    texts = [(name, text.get_window_extent()) for name, text in ours(axes, Text).items()]
    texts += [(text.get_text(), text.get_window_extent()) for text in axes.texts]
    lines = [line for line in axes.findobj(Line2D) if line.get_gid() or line in axes.lines]
    curves = [
        (line.get_gid(), Outline(on_screen(line)))
        for line in lines
        if line.get_visible() and line.get_linestyle() != "None" and line.get_linewidth() > 1
        if len(line.get_xydata())
    ]
    return faults(texts, curves, axes.bbox.padded(2))


def pixels(figure, **options):
    figure.savefig(file := io.BytesIO(), format="png", **options)
    return np.asarray(Image.open(file).convert("RGBA")).astype(int)


def test_marks_are_in_the_charts_coordinates():
    axes = new_axes()
    assert picture().draw(axes, "natural") is axes
    assert ours(axes, Line2D)["q"].get_xydata()[0] == pytest.approx((2 / 1.5**2, -1 / (2 * 1.5**2)))
    assert "theta" in axes.get_xlabel() and "natural" in axes.get_title()


@pytest.mark.parametrize(
    "changes", [{}, {"xlim": (0.4, 0.6), "ylim": (1.85, 1.89)}, {"xlim": (3, -2), "yscale": "log"}], ids=str
)
def test_a_curve_is_exact_in_later_limits_and_scales(changes):
    axes = picture().draw(new_axes())
    axes.figure.canvas.draw()
    axes.set(**changes)
    t = np.linspace(0, 1, 4001)
    mean = -1 + 3 * t
    true = axes.transData.transform(np.column_stack([mean, np.sqrt(1.25 + 5 * t - mean**2)]))
    seen = true[[axes.bbox.contains(*point) for point in true]]
    assert len(seen) > 100 and distance_to(on_screen(ours(axes, Line2D)["way"]), seen).max() < 0.05
    assert label_faults(axes) == []


def test_contours_fill_wider_limits():
    plot, axes = Plot("gaussian"), new_axes()
    plot.point((0, 1))
    plot.contours(lambda p: p[..., 1], levels=[1.1, 7])
    plot.draw(axes).set(xlim=(-20, 20), ylim=(0, 9))
    x, y = ours(axes, Line2D)["contours"].get_xydata().T
    assert set(y[~np.isnan(y)].round(2)) == {1.1, 7} and np.nanmax(x) > 19.9


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(n, marks=pytest.mark.slow) for n in range(5, 60))]
)
def test_labels_are_clear_at_the_final_size(seed):
    axes = random_plot(seed).draw(new_axes((9, 7), layout=["tight", "constrained"][seed % 2]))
    axes.figure.canvas.draw()
    axes.figure.set(size_inches=(5, 4), dpi=[72, 130, 200][seed % 3])
    assert label_faults(axes) == []


def test_labels_keep_clear_of_the_users_marks_and_of_another_plot():
    axes = picture().draw(new_axes())

    def place(name):
        return axes.transData.inverted().transform(ours(axes, Text)[name].get_window_extent())

    axes.plot(*place("way.label").T)
    axes.text(*place("q.label")[0], "q")
    other = Plot("gaussian")
    other.point(P, "again", name="twin")
    other.draw(axes)
    assert {"way.label", "q.label", "p.label", "twin.label"} <= ours(axes, Text).keys()
    assert label_faults(axes) == []


def test_what_is_there_is_kept():
    axes = new_axes()
    (line,) = axes.plot([10, 20], [5, 6])
    axes.set(title="mine", xlabel="mean")
    picture().draw(axes)
    assert line in axes.lines and (axes.get_title(), axes.get_xlabel()) == ("mine", "mean")
    assert axes.get_xlim()[0] < -1 and axes.get_xlim()[1] > 20
    fixed = new_axes()
    fixed.set_xlim(0, 1)
    assert picture().draw(fixed).get_xlim() == (0, 1)


def test_a_legend_names_the_curves_and_avoids_them():
    plot, axes = Plot("gaussian"), new_axes()
    plot.path([(0, 1), (0, 2), (1, 2), (1, 1.8), (0.7, 1.95)], "descent")
    legend = plot.draw(axes).legend()
    assert [text.get_text() for text in legend.get_texts()] == ["descent"]
    path = ours(axes, Line2D)["path"]
    assert legend.legend_handles[0].get_color() == path.get_color()
    assert not Outline(on_screen(path)).intersects_bbox(legend.get_window_extent(), filled=False)


def test_it_uses_the_current_axes_and_their_font_and_leaves_the_settings():
    with plt.rc_context(
        {"font.family": "DejaVu Serif", "font.size": 13, "lines.marker": "x", "backend": "agg"}
    ):
        figure, (_, last) = plt.subplots(1, 2)
        before = dict(matplotlib.rcParams)
        assert picture().draw() is last
        label = ours(last, Text)["way.label"]
        assert dict(matplotlib.rcParams) == before
        assert ours(last, Line2D)["way"].get_marker() == "None"
    plt.close(figure)
    assert (label.get_fontname(), label.get_fontsize()) == ("DejaVu Serif", 13)


def test_colours_suit_the_background_and_paint_none():
    axes = picture().draw(new_axes())
    assert ours(axes, Text)["p.label"].get_color() == THEMES["light"]["ink"]
    axes.set_facecolor("#202040")
    assert ours(axes, Text)["p.label"].get_color() == THEMES["dark"]["ink"]
    image = pixels(axes.figure, transparent=True)
    assert not (image[image[..., 3] > 128, :3].min(axis=1) > 240).any()
    told = picture().draw(new_axes(), theme="dark", colours={"m": "#123456"})
    assert ours(told, Text)["p.label"].get_color() == THEMES["dark"]["ink"]
    assert ours(told, Line2D)["way"].get_color() == "#123456"


@pytest.mark.parametrize("dpi", [50, 220])
def test_a_point_is_saved_where_the_axes_say(dpi):
    plot, axes = Plot("categorical"), new_axes(layout="constrained")
    plot.point((0.25, 0.25, 0.5), role="gap")
    image = pixels(plot.draw(axes).figure, dpi=dpi)[::-1]
    rows, columns = np.nonzero(np.abs(image[..., :3] - rgb(THEMES["light"]["gap"])).max(axis=-1) < 40)
    corner, right, apex, point = axes.transData.transform(
        [(0, 0), (1, 0), (0.5, 0.75**0.5), (0.5, 0.75**0.5 / 2)]
    )
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(point * dpi / axes.figure.dpi, abs=1.2)
    assert np.hypot(*(apex - corner)) == pytest.approx(np.hypot(*(right - corner)))


def test_a_side_panel_is_drawn_as_the_plot_was():
    plot = picture()
    axes = plot.draw(new_axes(), "graph")
    plot.graph([5, 6, 7])
    axes.set_xlim(-1, 3)
    lines = ours(axes, Line2D)
    assert lines["graph"].get_xydata() == pytest.approx(np.array([(0, 3), (1, 2), (2, 1)]))
    assert "graph2" not in lines


def test_bad_input_leaves_the_axes_alone():
    axes, plot = new_axes(), picture()
    for arguments, options, reason in [
        ((axes, "naturel"), {}, "did you mean 'natural'"),
        (("natural",), {}, r"draw\(ax, chart\)"),
        ((Figure().add_subplot(projection="polar"),), {}, "a polar Axes"),
        ((axes,), {"theme": "sepia"}, "theme"),
    ]:
        with pytest.raises(BadInput, match=reason):
            plot.draw(*arguments, **options)
    assert not axes.artists and not axes.lines


@pytest.mark.parametrize("kind", ["pdf", "svg"])
def test_a_large_cloud_makes_a_small_file_with_vector_text(kind):
    plot, random = Plot("categorical"), np.random.default_rng(0)
    plot.points(random.dirichlet((4, 4, 4), 100_000), "outputs")
    for figure in (plot.figure(), plot.draw(new_axes()).figure):
        figure.savefig(file := io.BytesIO(), format=kind, dpi=300)
        assert len(content := file.getvalue()) < 2e6
        assert "outputs" in (page_of(content).extract_text() if kind == "pdf" else content.decode())


FUNCTION = """
import matplotlib.pyplot as plt
from duallyflat import Plot

def both():
    plot = Plot("gaussian", ["ordinary", "natural"])
    plot.geodesic((-1, 0.5), (2, 1.5), "m", "first_way")
    fig, (left, right) = plt.subplots(1, 2)
    plot.draw(left)
    plot.draw(right, "natural")
    return fig
"""


@pytest.mark.usefixtures("in_empty_folder")
def test_it_works_in_a_figure_function():
    write(
        {"mine.py": FUNCTION, "duallyflat.toml": 'assets.both = { figure = "mine.py:both", width = "full" }'}
    )
    assert "both.pdf" in having("built", build())
    pdf = Path("assets/both.pdf").read_bytes()
    assert page_of(pdf).extract_text().count("first_way") == 2
    assert all("STIX" in name and kind != "/Type3" for name, kind in fonts_of(pdf).items())
    edit("mine.py", "first_way", "way")
    assert run("figure", "mine.py:both", "--venue", "jmlr", "--outlines", "-o", "lines.pdf").exit_code == 0
    assert not page_of(Path("lines.pdf").read_bytes()).extract_text().strip()


def test_a_plot_makes_a_figure_and_shows_in_a_notebook():
    figure = picture().figure(venue="neurips", theme="dark", panels="natural")
    assert figure.get_figwidth() == 5.5 and [axes.get_label() for axes in figure.axes] == ["natural"]
    shown, metadata = DisplayFormatter().format(picture())
    assert Image.open(io.BytesIO(shown["image/png"])).width == 6.75 * 300
    assert metadata["image/png"] == {"width": 1012}
