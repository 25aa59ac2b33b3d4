"""Our look on a user's own figure."""

import io

import matplotlib
import matplotlib.style
import pytest
from matplotlib.colors import to_hex

import duallyflat
from duallyflat import BadInput
from duallyflat.figures.venues import FigureOptions
from tests.support.papers import fonts_of, losses, page_of


def look_of(figure):
    axes = figure.axes[0]
    tick, spine = axes.xaxis.get_major_ticks()[0], axes.spines["left"]
    return {
        "page": (figure.get_figwidth(), to_hex(figure.get_facecolor())),
        "sides": {side for side, each in axes.spines.items() if each.get_visible()},
        "spine": (spine.get_linewidth(), to_hex(spine.get_edgecolor())),
        "tick": (tick.tick1line.get_markersize(), tick.tick1line.get_markeredgewidth(), tick.get_pad()),
        "texts": [
            (text.get_fontsize(), text.get_fontname(), to_hex(text.get_color()))
            for text in (tick.label1, axes.xaxis.label)
        ],
    }


@pytest.mark.parametrize("options", [{}, {"venue": "beamer", "theme": "dark"}, {"venue": "aaai"}])
def test_a_figure_in_the_style_looks_like_ours(options):
    ours = duallyflat.figure("three-geodesics", **options)
    (curve,) = ours.axes[0].findobj(lambda artist: artist.get_gid() == "ordinary.e")
    with matplotlib.style.context(duallyflat.style(**options)):
        theirs = losses()
        assert look_of(theirs) == look_of(ours)
        assert theirs.axes[0].lines[0].get_linewidth() == curve.get_linewidth()
        assert to_hex("C5") == to_hex(curve.get_color())


def test_outside_a_build_it_saves_whole_at_the_venues_width():
    with matplotlib.style.context(duallyflat.style("aps")):
        figure, file = losses(), io.BytesIO()
        figure.savefig(file, format="pdf")
        assert figure.bbox_inches.count_contains(figure.get_tightbbox().corners()) == 4
    assert float(page_of(file.getvalue()).mediabox.width) == pytest.approx(246 * 72 / 72.27)
    assert set(fonts_of(file.getvalue()).values()) == {"/Type0"}


def test_in_a_build_it_follows_the_options_and_does_not_last(made):
    def styled():
        matplotlib.style.use(duallyflat.style())
        return losses()

    options = FigureOptions("cvpr", "full", "dark", (("series1", "#123456"),))
    plain, svg = made(losses, "svg", options), made(styled, "svg", options)
    assert all(part in svg for part in (b"#123456", b"#101318", b'width="495pt"'))
    assert made(losses, "svg", options) == plain and b"#101318" not in plain


def test_an_unknown_venue_names_the_nearest():
    with pytest.raises(BadInput, match="did you mean 'cvpr'"):
        duallyflat.style("cvrp")
