"""A user's function, class or Plot as a topic."""

import random
import subprocess
import sys
from functools import partial
from typing import Annotated, Literal

import numpy as np
import pytest

import duallyflat
from duallyflat import BadInput, Plot, PlotTopic, Topic
from duallyflat.diagrams.core.catalog import MESSAGES, topic_class
from duallyflat.diagrams.sources import heading, topic_from
from duallyflat.scenes import FigureScene, PlotScene, Pythagoras, scene_for
from duallyflat.topics import Axis, Diagram, Panel, Point, boolean, number

RNG = np.random.default_rng(3)


def natural_KL_steps(
    start=(0, 1),
    N=3,
    n=0.5,
    width: Annotated[float, "how wide", (1, 2)] = 1.5,
    theme: Literal["x", "y"] = "x",
    shown=False,
    steps: int = 2,
):
    """Steps in $\theta$
    cost $5.

    More words.
    """
    plot = Plot()
    plot.point(start, f"{theme} {width}")
    return plot


class KLDot(Topic):
    X = number(0.5)
    big = boolean(True)

    def diagram(self, x):
        return Diagram({"a": Panel("a dot", Axis((0, 1)), Axis((0, 1)), {"dot": Point((x, 0.5))})})

    def figure(self):
        return self.diagram(self.X)


def test_importing_the_package_and_asking_for_help_load_no_numpy():
    code = "import sys, duallyflat.render as r; r.main(['--help'], standalone_mode=False)"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'numpy' not in sys.modules"], check=True)


def test_the_name_and_the_docstring_give_the_title_and_the_message():
    expected = ("natural_KL_steps", "Natural KL steps", r"Steps in $\theta$ cost \$5.")
    assert heading(topic_from(natural_KL_steps)) == expected
    assert heading(topic_from(partial(natural_KL_steps, N=4))) == expected
    assert heading(topic_from(KLDot)) == ("KLDot", "KL dot", "")
    assert heading(topic_from(Plot())) == ("plot", "Plot", "")


def test_keywords_are_parameters_in_any_case():
    given = {"START": "1,2.5", "N": "0.5", "n": "1/4", "Shown": "yes", "theme": "Y"}
    expected = {"start": (1, 2.5), "N": 0.5, "n": 0.25, "width": 1.5, "theme": "y", "shown": True, "steps": 2}
    assert topic_from(natural_KL_steps)(given).params == expected
    assert topic_from(KLDot)(x="0.25", BIG="false").changed(X=1).params == {"X": 1, "big": False}
    for key, value in [("steps", 2.5), ("width", 3), ("shown", "maybe")]:
        with pytest.raises(BadInput, match=f"^{key}: "):
            topic_from(natural_KL_steps)({key: value})


def test_a_parameter_may_have_the_name_of_an_option():
    def bytes_of(**options):
        return duallyflat.figure(natural_KL_steps, **options)._repr_png_()

    plot = natural_KL_steps(width=2.0, theme="y")
    assert bytes_of(params={"width": 2, "theme": "y"}) == duallyflat.figure(plot)._repr_png_() != bytes_of()


def test_random_numbers_are_the_same_at_every_call_and_the_callers_go_on():
    def cloud(own=random.Random(1)):  # noqa: B008
        plot = Plot()
        draws = [np.random.rand(), random.random(), RNG.random(), np.random.default_rng().random()]
        plot.value("draws", [*draws, np.random.default_rng().random(), own.random()])
        return plot

    np.random.seed(5)
    topic, first = topic_from(cloud), topic_from(cloud)().values["draws"]
    assert np.random.rand() == np.random.RandomState(5).rand()
    assert list(topic().values["draws"]) == list(topic().values["draws"]) == list(first)
    assert len(set(first)) >= 5 and first[3] != first[4]
    assert first[2] == np.random.default_rng(3).random() == RNG.random()
    assert np.random.default_rng().random() != first[3]


def test_a_random_loss_is_the_same_whenever_it_is_drawn():
    plot, rng = Plot(), np.random.default_rng(1)
    plot.contours(lambda p: p[0] + rng.random() + np.random.rand())
    (loss,), points = (item.at for item in plot.items.values()), np.ones((20, 2))
    assert np.ptp(loss(points)) > 0.5 and (loss(points) == loss(points)).all()


class Forgetful(Topic):
    pass


class Silent(PlotTopic):
    def draw(self):
        Plot()


class Wrong(Topic):
    def figure(self):
        return Plot()


@pytest.mark.parametrize(
    ("source", "error"),
    [
        (Forgetful, r"test_sources.py:\d+: Forgetful needs a method `figure`"),
        (Silent, r"test_sources.py:\d+: draw returned nothing"),
        (Wrong, r"test_sources.py:\d+: figure returned the type Plot, not a Diagram"),
        (lambda: 3, r"test_sources.py:\d+: <lambda> returned the type int, not a Plot"),
        (lambda data: Plot(), "has no default for data"),
        (3, "3 is not a Plot"),
    ],
)
def test_what_is_not_a_topic_gets_a_short_error(source, error):
    with pytest.raises(BadInput, match=error):
        duallyflat.figure(source)


def test_each_kind_of_topic_has_a_scene():
    class Tilted(topic_class("pythagoras")):
        tilt = 20

    class Talk(PlotScene):
        topic, title = natural_KL_steps, "Mine"

    scenes = [scene_for(topic_from(each)) for each in (natural_KL_steps, KLDot, Tilted)]
    assert all(map(issubclass, scenes, (PlotScene, FigureScene, Pythagoras)))
    plot, dot, tilted = (scene.film() for scene in scenes)
    assert (plot.title, Talk.film().title) == ("Natural KL steps", "Mine")
    assert (tilted.topic.tilt, tilted.message) == (20, MESSAGES["pythagoras"])
    assert "a.dot" in [layer.name for layer in dot.layers(len(dot.shots) - 1, 1)]
