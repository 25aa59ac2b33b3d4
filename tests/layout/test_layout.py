"""In figures and scenes, text stays on the page, off other text and off main curves."""

import numpy as np
import pytest
from matplotlib.path import Path
from matplotlib.transforms import Bbox

import duallyflat
from duallyflat.diagrams.core.catalog import HEADLINES
from duallyflat.figures.venues import NARROWEST, VENUES, WIDEST, WIDTHS
from tests.support.cases import AWKWARD, MORE, PLAIN, TOPICS, TYPED, USUAL, randoms
from tests.support.layout_check import faults, figure_faults, frame_faults
from tests.support.painted import film_of
from tests.support.sweeps import slow_but, sweep


def test_the_check_finds_each_kind_of_fault():
    texts = [("a", Bbox([[1, 1], [3, 2]])), ("b", Bbox([[2, 1], [4, 2]])), ("c", Bbox([[8, 8], [11, 9]]))]
    found = faults(texts, [("a line", Path([[9, 0], [9, 10]]))], Bbox([[0, 0], [10, 10]]))
    assert found == ["'c' leaves the page", "'a' overlaps 'b'", "'c' is struck through by a line"]


def test_the_check_sees_a_label_put_on_a_curve():
    figure = duallyflat.figure("tangent-gap")
    figure.axes[0].text(1, np.log1p(np.e), "here", ha="center", va="center")
    assert "'here' is struck through by graph.graph" in figure_faults(figure)


@sweep(PLAIN, seed=0, width=WIDTHS)
def test_default_figures(topic, params, width):
    assert figure_faults(duallyflat.figure(topic, width=width, **params)) == []


@sweep(USUAL + TYPED + AWKWARD + randoms(range(2)), slow=MORE + randoms(range(2, 24)), seed=1, width=WIDTHS)
def test_figures(topic, params, width):
    assert figure_faults(duallyflat.figure(topic, width=width, **params)) == []


UNLIKE_ICML = ["neurips", "aistats", "jmlr", "ieee", "lncs", "aaai", "beamer"]


@sweep(PLAIN, slow=USUAL, seed=2, covering=(), venue=UNLIKE_ICML)
def test_figures_for_other_venues(topic, params, venue):
    assert figure_faults(duallyflat.figure(topic, venue=venue, **params)) == []


PAGES = [("icml", NARROWEST), ("jmlr", NARROWEST), ("beamer", "7cm"), ("ieee", "11.3cm"), ("lncs", WIDEST)]


@sweep(PLAIN, slow=USUAL + TYPED, seed=3, covering=(), page=PAGES)
def test_figures_at_free_widths(topic, params, page):
    venue, width = page
    assert figure_faults(duallyflat.figure(topic, venue=venue, width=width, **params)) == []


@pytest.mark.slow
@pytest.mark.parametrize("venue", [venue for venue in VENUES if venue not in ("icml", *UNLIKE_ICML)])
@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("topic", TOPICS)
def test_figures_for_the_remaining_venues(topic, width, venue):
    assert figure_faults(duallyflat.figure(topic, venue=venue, width=width)) == []


@pytest.mark.slow
@pytest.mark.parametrize("venue", ["icml", *UNLIKE_ICML])
@pytest.mark.parametrize("topic", TOPICS)
def test_figures_at_every_width(topic, venue):
    widths = [f"{cm:.2f}cm" for cm in np.geomspace(5, 50, 20)]
    found = {width: figure_faults(duallyflat.figure(topic, venue=venue, width=width)) for width in widths}
    assert {width: what for width, what in found.items() if what} == {}


def scene_faults(film):
    found = {
        f"{seconds:.2f} s": frame_faults(film.layers(*film.moment(seconds)))
        for start, end in film.beat_times()
        for seconds in (start + 1 / 60, (start + end) / 2, end)
    }
    return {when: what for when, what in found.items() if what}


@sweep(USUAL + TYPED + AWKWARD, slow=MORE + randoms(range(12)), seed=4, covering=["family"])
def test_scenes(topic, params):
    assert scene_faults(film_of(topic, params)) == {}


@pytest.mark.parametrize("topic", slow_but(HEADLINES, TOPICS))
def test_default_scenes_are_clear_and_aligned_and_end_with_their_title(topic):
    film = film_of(topic, {})
    assert scene_faults(film) == {}
    for beat, (_, end) in enumerate(film.beat_times(), start=1):
        index, progress = film.moment(end - 1e-9)
        state = film.shots[index].state(1)
        panels = film.panels(state, film.diagram(state)).values()
        assert len({round(p.decorations.title.y, 6) for p in panels if p.decorations.title}) <= 1
        assert len({round(p.view.box.bottom, 6) for p in panels if p.panel.x.shown}) <= 1
        assert any(layer.name == "title" for layer in film.layers(index, progress)) == (beat == film.beats)
