"""A user's Plot passes the layout check with no styling, and its labels give way when there is no room."""

import numpy as np
import pytest

from duallyflat import Plot, figure
from duallyflat.errors import BadInput
from duallyflat.figures.venues import WIDTHS
from duallyflat.scenes import scene_for
from tests.support.layout_check import figure_faults, frame_faults
from tests.support.painted import distance_to
from tests.support.random_plots import FAMILIES, random_topic


def seeds(quick, total):
    return [seed if seed in quick else pytest.param(seed, marks=pytest.mark.slow) for seed in range(total)]


def film_faults(film):
    moments = (at for start, end in film.beat_times() for at in np.linspace(start + 1 / 60, end, 9))
    return {f"{at:.2f} s": found for at in moments if (found := frame_faults(film.layers(*film.moment(at))))}


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("seed", seeds({*range(len(FAMILIES)), 81}, 210))
def test_random_figures(seed, width):
    assert figure_faults(figure(random_topic(seed), width=width)) == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", seeds({5, 14, 23}, 64))
def test_random_scenes(seed):
    assert film_faults(scene_for(random_topic(seed)).film({})) == {}


@pytest.mark.parametrize("seed", seeds({0, 2}, 14))
def test_random_sweeps(seed):
    class Sweep(scene_for(random_topic(seed))):
        story = [{"move": {"shift": 1}}]

    assert film_faults(Sweep.film({})) == {}


def between_walls(gap, label):
    """A short line in a clearing, with lines all around it."""
    plot = Plot("euclidean")
    plot.limits(x=(-1.3, 1.3), y=(-1, 1))
    for x in np.arange(gap / 2, 1.3, 0.1):
        for sign in (-1, 1):
            plot.geodesic((sign * x, -2), (sign * x, 2))
    plot.path([(-0.02, 0), (0.02, 0)], label, dash="dotted")
    return plot


@pytest.mark.parametrize(
    ("gap", "texts"),
    [
        (2.4, [("natural gradient", 8)]),
        (0.8, [("natural", 8), ("gradient", 8)]),
        (0.42, [("natural", 7), ("gradient", 7)]),
        (0.2, []),
    ],
)
def test_a_label_breaks_then_shrinks_then_gives_way_to_a_key(gap, texts):
    drawn = between_walls(gap, "natural gradient").figure(width="column")
    assert [(text.get_text(), text.get_fontsize()) for text in drawn.axes[0].texts] == texts
    assert [text.get_text() for text in drawn.artists] == ["dotted line: natural gradient"] * (not texts)
    assert figure_faults(drawn) == []


def test_a_label_that_is_in_one_panel_needs_no_key():
    plot = between_walls(0.2, "natural gradient")
    assert plot.figure(without="footer").artists == []
    plot.graph([1, 2], label="natural gradient", dash="dotted")
    assert plot.figure().artists == []


def test_a_long_note_is_broken_between_words():
    plot = Plot()
    plot.note(note := "the steps stop when the loss has not fallen " * 4)
    drawn = plot.figure(width="column")
    assert figure_faults(drawn) == []
    assert " ".join(text.get_text() for text in drawn.artists) == note.strip()


def test_a_long_title_or_axis_name_takes_two_lines():
    names = {
        "title": "Validation loss of three optimisers on the held-out split",
        "xlabel": "number of gradient evaluations so far, in thousands of $n$",
        "ylabel": r"mean negative log-likelihood $\ell$ on the held-out data",
    }
    plot = Plot("gaussian", ["ordinary", "natural"])
    for panel in ("first", "second"):
        plot.graph([3, 2, 1], panel=panel, **names)
    drawn = plot.figure(width="column")
    assert figure_faults(drawn) == []
    assert drawn.axes[-1].get_title().replace("\n", " ") == names["title"]


def test_a_label_that_cannot_be_set_names_its_mark():
    plot = Plot()
    plot.point((0, 1), r"$\nonsense$", name="start")
    with pytest.raises(BadInput, match=r"start\.label: cannot set"):
        plot.figure()


def test_contours_are_labelled_on_a_long_line():
    plot = Plot()
    plot.point((-1, 0.8))
    plot.point((2, 1.5))
    plot.contours(lambda p: plot.family.kl((2, 1.5), p), "KL loss")
    (axes,) = plot.figure().axes
    assert [text.get_text() for text in axes.texts] == ["KL loss"]
    assert "ordinary.contours.label" not in {line.get_gid() for line in axes.lines}  # it needs no leader


def test_a_label_is_nearer_its_own_curve_than_any_other():
    plot, x = Plot("euclidean"), np.linspace(0, 1, 200)
    lines = {f"run {k}": np.column_stack([x, 0.03 * k * x + 0.4 * k * x**8]) for k in (0, 1, -1)}
    for label, line in lines.items():
        plot.path(line, label)
    (axes,) = plot.figure().axes
    has_leader = {line.get_gid() for line in axes.lines}
    for text in axes.texts:
        box = text.get_window_extent()
        gaps = {
            label: distance_to(axes.transData.transform(line), box.corners()).min()
            for label, line in lines.items()
        }
        assert text.get_gid() in has_leader or min(gaps, key=gaps.get) == text.get_text()
    assert len(axes.texts) == 3
