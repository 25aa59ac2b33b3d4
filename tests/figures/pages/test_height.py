"""Figures at an author's height, and the economy of those that have none."""

import io
import re
import zlib

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text
from pypdf import PdfReader

import duallyflat
from duallyflat import BadInput
from duallyflat.figures.venues import VENUES, FigureOptions
from tests.support.cases import PLAIN, randoms
from tests.support.layout_check import figure_faults
from tests.support.random_plots import random_topic
from tests.support.sweeps import sweep

CM = 72 / 2.54
PAGES = [("icml", "column"), ("icml", "full"), ("neurips", "full"), ("aaai", "column"), ("jmlr", "9cm")]


def check_random_height(topic, params, seed):
    """It is clean at that height, or else at the one that the error suggests."""
    rng = np.random.default_rng(zlib.crc32(seed.encode()))
    (venue, width), height = PAGES[rng.integers(len(PAGES))], round(2 * 6 ** rng.random(), 2)
    options = {"venue": venue, "width": width, "params": params}
    try:
        figure = duallyflat.figure(topic, height=f"{height}cm", **options)
    except BadInput as error:
        refused, height = height, float(re.fullmatch(r"height: .*; give ([\d.]+)cm.*", str(error))[1])
        assert height > refused
        figure = duallyflat.figure(topic, height=f"{height}cm", **options)
    assert 72 * figure.get_figheight() == pytest.approx(height * CM, abs=0.01)
    assert figure_faults(figure) == []
    assert (
        min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= VENUES[venue].smallest
    )


@sweep(PLAIN, slow=randoms([0]), seed=7, covering=(), draw=range(2))
def test_random_heights(topic, params, draw):
    check_random_height(topic, params, f"{topic}{params.keys()}{draw}")


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 8))])
def test_plots_at_random_heights(seed):
    check_random_height(random_topic(seed), {}, str(seed))


def rows_of(figure):
    return len({round(axes.get_position().y0, 3) for axes in figure.axes})


def test_panels_rearrange():
    assert rows_of(duallyflat.figure("tangent-gap", height="5cm")) == 1
    assert rows_of(duallyflat.figure("tangent-gap", height="11cm")) == 2


def test_what_the_error_says_to_drop_is_enough():
    with pytest.raises(BadInput, match=r"height: 2.4cm .* 6 pt type; give .*cm, or leave out the footer$"):
        duallyflat.figure("parallel-transport", height="2.4cm")
    assert figure_faults(duallyflat.figure("parallel-transport", height="2.4cm", without="footer")) == []


@pytest.mark.parametrize(
    ("height", "message"),
    [(4, "no unit"), ("-4cm", "cannot be -4cm high"), ("9m", "unknown unit"), ("tall", "unknown height")],
)
def test_a_bad_height_is_refused(height, message):
    with pytest.raises(BadInput, match=f"height: .*{message}"):
        duallyflat.figure("tangent-gap", height=height)


def test_panels_share_a_row_only_if_their_labels_have_room():
    assert duallyflat.figure("legendre-intercept").get_figheight() < 2
    assert rows_of(duallyflat.figure("projection")) == 2


@pytest.mark.parametrize("family", ["gamma", "beta"])
def test_a_chart_that_repeats_another_is_printed_only_on_request(family):
    def panels(**options):
        return [
            axes.get_label() for axes in duallyflat.figure("three-geodesics", family=family, **options).axes
        ]

    assert panels() == ["ordinary", "expectation"]
    assert panels(panels=[2, 3]) == ["natural", "expectation"]


def curves(rows=1, **options):
    figure, plots = plt.subplots(rows, squeeze=False, **options)
    for axes in plots.flat:
        axes.plot([1.0, 0.4, 0.3])
        axes.set(xlabel="epoch", ylabel="loss", title="training")
    return figure


@pytest.mark.parametrize(
    "function", [curves, lambda: curves(figsize=(3.25, 3)), lambda: duallyflat.figure("kl-asymmetry")]
)
def test_a_users_function_has_the_height(function, made):
    (page,) = PdfReader(io.BytesIO(made(function, "pdf", FigureOptions(height="4cm")))).pages
    assert [float(page.mediabox.width), float(page.mediabox.height)] == pytest.approx([234, 4 * CM], abs=0.1)


def test_a_users_plots_are_not_squashed_into_each_other(made):
    with pytest.raises(BadInput, match="height: "):
        made(lambda: curves(3), "pdf", FigureOptions(height="3cm"))


def test_the_style_has_the_height():
    assert duallyflat.style("neurips", height="1.5in")["figure.figsize"] == pytest.approx((5.5, 1.5))
