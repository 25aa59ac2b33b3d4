"""What follows from a topic's declarations."""

import numpy as np
import pytest

from duallyflat.diagrams.core.catalog import entries, load_topic
from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.parameters import choice, integer, number, numbers
from duallyflat.diagrams.core.topic import Topic
from duallyflat.errors import BadInput
from tests.support import ROOT


class Blank(Topic):
    def figure(self):
        return Diagram({})

    def caption(self):
        return ""


class Descent(Blank):
    start = numbers((1, 2), "where it starts")
    rate = number(0.5, "the learning rate", limits=(0, 1))
    steps = integer(None)
    method = choice("plain", "the kind of gradient", ["plain", "natural"])

    def setup(self):
        if self.steps is None:
            self.steps = round(4 / self.rate)

    def report(self):
        return {"end": (self.start * (1 - self.rate) ** self.steps, "where it ends")}


def test_parameters_are_read_and_defaults_are_filled_in():
    topic = Descent({"start": "256, 512"}, method="Natural", rate=None)
    assert list(topic.params) == list(Descent.parameters) == ["start", "rate", "steps", "method"]
    assert (topic.rate, topic.params["steps"], topic.method) == (0.5, 8, "natural")
    assert topic.values["end"].tolist() == [1, 2] and topic.meanings == {"end": "where it ends"}
    assert Descent.parameters["rate"].meaning == "the learning rate, from 0 to 1"


def test_a_changed_topic_keeps_what_was_given_and_chooses_the_rest_again():
    first = Descent(start=(3, 4))
    second = first.changed(rate=0.25)
    assert (second.start.tolist(), second.steps, first.steps) == ([3, 4], 16, 8)


@pytest.mark.parametrize(
    "given, message",
    [
        ({"rate": 2}, "rate: cannot use 2; give one from 0 to 1"),
        ({"steps": "1.5"}, "steps: cannot use 1.5; give a whole number"),
        ({"method": "naturel"}, "method: unknown name 'naturel'; did you mean 'natural'?"),
        ({"rat": 1}, "unknown parameter 'rat'; did you mean 'rate'?"),
        ({"viewpoint": 1}, "unknown parameter 'viewpoint'; choose from start, rate, steps, method"),
    ],
)
def test_bad_parameters_are_named(given, message):
    with pytest.raises(BadInput) as error:
        Descent(given)
    assert str(error.value) == message


def test_a_subclass_made_at_run_time_adds_parameters_and_changes_defaults():
    slower = type("Slower", (Descent,), {"momentum": number(0.9), "rate": 0.1})
    assert list(slower.parameters) == [*Descent.parameters, "momentum"]
    assert (slower().rate, slower(momentum="1/2").momentum, Descent().rate) == (0.1, 0.5, 0.5)
    assert slower.parameters["rate"].limits == (0, 1)


@pytest.mark.parametrize("name", ["values", "figure", "given", "viewpoint"])
def test_a_parameter_cannot_hide_a_part_of_the_topic(name):
    with pytest.raises(TypeError, match=f"parameter named {name}"):
        type("Clash", (Blank,), {name: number(1)})


@pytest.mark.parametrize("name", ["hessian", "dropout-submodels", "second-fundamental-form", "dual-charts"])
def test_a_topic_in_space_keeps_a_viewpoint_that_it_is_passed(name):
    first = load_topic(name, {})
    assert any(panel.in_space for panel in first.figure().panels.values())
    assert first.changed().viewpoint is not first.viewpoint
    assert type(first)(viewpoint=first.viewpoint).viewpoint is first.viewpoint


@pytest.mark.parametrize("name, key", [("three-geodesics", "p"), ("fisher-ellipses", "step")])
def test_a_declared_total_is_the_true_one(name, key):
    topic = load_topic(name, {"family": "categorical"})
    assert np.sum(topic.params[key]) == pytest.approx(topic.parameters[key].total(topic))


def test_the_catalog_lists_every_topic_module():
    folders = ("duallyflat.diagrams.topics", "duallyflat.recipes")
    modules = [
        f"{each}.{path.stem}" for each in folders for path in (ROOT / each.replace(".", "/")).glob("[a-z]*")
    ]
    assert sorted(modules) == sorted(entry.path for entry in entries().values())
