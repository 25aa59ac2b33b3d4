"""What a figure's caption and a scene say, and how the scene is arranged."""

import pytest

from duallyflat import Plot
from duallyflat.diagrams.plot.functions import function_topic
from duallyflat.figures.latex import latex
from duallyflat.layout.plain import spoken, unicode
from duallyflat.scenes import scene_for
from tests.support.plots import topic_of

P, Q = (0, 1), (2, 2)


def descent(charts):
    plot = Plot("gaussian", charts)
    plot.contours(lambda p: p[0], "the loss", levels=[0.5, 1])
    plot.point(P, "$p_0$")
    plot.point(Q, "$p^*$")
    plot.path([P, Q], "Adam")
    plot.path([P, (1, 2), Q], "SGD_2 at 50%")
    plot.text(Q, "the end")
    plot.graph([2, 1], label="Adam", xlabel="step", ylabel="loss")
    return plot


def film_of(plot):
    return scene_for(function_topic(lambda: plot.copy())).film({})


def on_screen(film, seconds):
    """The names of the marks, by panel."""
    index, progress = film.moment(seconds)
    state = film.shots[index].state(progress)
    panels = film.panels(state, film.diagram(state))
    return {key: {layer.name for layer in placed.layers} | {*placed.labels} for key, placed in panels.items()}


def test_a_figure_s_caption_says_what_the_lines_are():
    caption = topic_of(descent(["ordinary", "natural"])).caption()
    assert unicode(caption) == (
        "Each point is a Gaussian, drawn in the charts of the mean and width and the natural parameters θ. "
        "The contours show the loss, at 0.5 and 1. The paths compare Adam (solid) and SGD_2 at 50% (dashed). "
        "The graph shows loss against step for Adam (solid)."
    )
    assert r"SGD\_2 at 50\%" in latex(caption)


def test_a_scene_speaks_in_sentences():
    script = film_of(descent("ordinary")).script
    assert [spoken(beat.speech) for beat in script] == [
        "The contours show the loss.",
        "Each of the points p zero and p star is a Gaussian.",
        "The paths compare Adam and SGD_2 at 50%.",
        "The graph shows loss against step for Adam.",
    ]


def test_symbols_are_spoken():
    assert spoken(r"At $\hat\theta_{10}$, $\lambda = -0.5$.") == "At theta hat 10, lambda equals minus 0.5."
    assert spoken(r"$\psi^*$ is 10 20. $q$ is $\lambda_1$.") == "Psi star is 10 20. q is lambda one."


def test_a_side_panel_comes_with_its_first_mark():
    film = film_of(descent(["ordinary", "natural"]))
    rows = [on_screen(film, end - 0.01) for _, end in film.beat_times()]
    assert [list(row) for row in rows] == [["chart"]] * 3 + [["chart", "graph"]] * 3
    assert "text" in rows[2]["chart"] - rows[1]["chart"]
    assert "graph" in rows[3]["graph"]


def test_the_poster_has_two_panels():
    plot = Plot("gaussian", ["ordinary", "natural", "expectation"])
    film = film_of(plot)
    assert list(on_screen(film, film.beat_times()[-1][1])) == ["ordinary", "expectation"]


@pytest.mark.parametrize("only_text", [False, True])
def test_many_marks_make_a_short_video_that_shows_them_all(only_text):
    plot = Plot("gaussian")
    for k in range(1, 8):
        p = (k, 1 + k / 9)
        plot.text(p, f"step {k}")
        if not only_text:
            plot.point(p)
            plot.path([P, p], f"the run whose rate of learning is {k}")
            for kind in ("e", "m", "fisher-rao"):
                plot.geodesic(P, p, kind)
                plot.ball(p, 0.01 * k, kind)
            plot.ellipse(p, 0.1)
            plot.arrow(p, (0, 0.2))
    film = film_of(plot)
    film.check_words()
    end = film.beat_times()[-1][1]
    assert end < 70
    assert on_screen(film, end)["chart"] >= set(plot.steps)


@pytest.mark.parametrize(
    ("first", "later", "written"), [(5e-4, 3e-7, "3.000×10⁻⁷"), (2e6, 1.5, "1.500"), (0.5, 0.002, "0.002")]
)
def test_a_moving_value_does_not_keep_a_power_of_ten(first, later, written):
    def falling(loss=first):
        plot = Plot()
        plot.value("loss", loss)
        return plot

    start = function_topic(falling)()
    start.figure()
    moved = type(start)({"loss": later}, viewpoint=start.viewpoint)
    assert unicode(f"${moved.figure().readouts['loss']}$").replace(" ", "") == written
