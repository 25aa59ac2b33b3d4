"""Drawn curves against true ones, and the pieces of the layout that make them."""

import numpy as np

from duallyflat.diagrams.core.marks import Curve, Grid, ProjectedLines, Region, xy
from duallyflat.layout.lines import clipped, sampled
from duallyflat.layout.shapes import Box, Stroke
from duallyflat.layout.style import VIDEO
from duallyflat.scenes.engine.outlines import outlines
from tests.support.cases import AWKWARD, TYPED, USUAL, randoms
from tests.support.painted import distance_to, film_of
from tests.support.sweeps import sweep


def true_curves(mark):
    """Points of each curve, at parameters that the sampler never chose, crowding toward each knot."""
    shares = np.concatenate([np.linspace(0.013, 0.987, 11), [1e-2, 1e-4, 1e-8, 1 - 1e-2, 1 - 1e-4, 1 - 1e-8]])
    t = (mark.knots[:-1, None] + np.diff(mark.knots)[:, None] * shares).ravel()
    return (
        [mark.trace(t, np.full_like(t, level)) for level in mark.levels]
        if isinstance(mark, Grid)
        else [mark.trace(t)]
    )


def sag_of(line):
    """How far a smooth curve is from the chords between these points of it, judged by how they turn."""
    steps = np.diff(line, axis=0) @ (1, 1j)
    turns = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
    return (np.minimum(abs(steps[1:]), abs(steps[:-1])) * turns / 8).max(initial=0)


@sweep(USUAL + TYPED + AWKWARD, slow=randoms(range(12)), seed=5)
def test_curves_are_within_half_a_pixel_and_inside_their_panel(topic, params):
    film, checked = film_of(topic, params), 0
    for start, end in film.beat_times():
        index, progress = film.moment(0.4 * start + 0.6 * end)
        state = film.shots[index].state(progress)
        for placed in film.panels(state, film.diagram(state)).values():
            view, shown = placed.view, {layer.name for layer in placed.layers}
            for _, shape, _ in placed.layers:
                assert not isinstance(shape, Stroke) or all(
                    view.box.grown(0.5).holds(line).all() for line in shape.lines
                )
            for mark in (placed.panel.marks[name] for name in shown):
                curve = mark.outline if isinstance(mark, Region) else mark
                if isinstance(curve, Curve | Grid):
                    for line, true in zip(
                        sampled(curve, view, VIDEO.tolerance), true_curves(curve), strict=True
                    ):
                        true = view.to_page(true)
                        assert distance_to(line, true[view.box.holds(true)]).max(initial=0) < 0.5
                        checked += 1
                elif isinstance(mark, ProjectedLines):
                    assert all(sag_of(view.to_page(line)) < 0.5 for line in mark.seen + mark.hidden)
                    checked += 1
    assert checked


def test_a_geodesic_that_turns_within_rounding_error_of_its_end():
    rare = 1e-40
    film = film_of(
        "three-geodesics", {"family": "categorical", "p": (0.2, 0.3, 0.5), "q": (1, rare, rare * 1e20)}
    )
    state = film.shots[-1].state(1)
    placed = film.panels(state, film.diagram(state))["poster.natural"]
    (line,) = next(layer.shape for layer in placed.layers if layer.name == "m").lines
    left = 10.0 ** np.arange(-45, -1, 0.37)  # 1 - t
    true = np.log(xy(0.3 * left + rare, 0.5 * left + rare * 1e20) / (1 - 0.8 * left)[:, None])
    assert distance_to(line, placed.view.to_page(true)).max() < 0.5


def test_clipping_cuts_at_the_edges():
    zigzag = np.array([[-1, 1], [1, 1], [1, 3], [1.5, 3], [1.5, 1], [3, 1], [3, -5]], dtype=float)
    first, second = clipped(zigzag, Box(0, 0, 2, 2))
    assert first.tolist() == [[0, 1], [1, 1], [1, 2]]
    assert second.tolist() == [[1.5, 2], [1.5, 1], [2, 1]]


def test_dashes_hold_still_as_a_line_grows():
    short, long = (
        outlines(Stroke([np.array([[0.0, 0], [end, 0]])], "m", 1, 0, (3, 2)))[0].points for end in (12, 22)
    )
    assert short.real.reshape(-1, 4)[:, [0, 3]].tolist() == [[0, 3], [5, 8], [10, 12]]
    assert long[:8].tolist() == short[:8].tolist()
