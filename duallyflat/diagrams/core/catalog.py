"""The list of topics. Reading it imports none of them, and so nothing heavy."""

import importlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from duallyflat.errors import unknown

if TYPE_CHECKING:
    from duallyflat.diagrams.core.topic import Topic

# Each subject's topics with their messages, all in teaching order. A symbol is one character between dollars.
SUBJECTS: dict[str, dict[str, str]] = {
    "Charts and the metric": {
        "sphere-charts": (
            "No single chart covers a sphere, but two that overlap do, "
            "and the reciprocal of the radius joins them."
        ),
        "chart-bending": (
            "A chart is only a naming: the grid bends from chart to chart, and what it names stays the same."
        ),
        "kl-asymmetry": "KL depends on the order, and is the larger when the narrower bell comes second.",
        "fisher-ellipses": "The Fisher metric is an ellipse of equally costly small steps at each point.",
        "hessian": (
            "A Hessian measures lengths only if it curves up in every direction: a bowl, "
            "not a trough or a saddle."
        ),
    },
    "Convexity and duality": {
        "tangent-gap": "The Bregman divergence is the height of a convex function above its tangent.",
        "legendre-intercept": (
            "The Legendre dual records, for each slope, minus the intercept of the tangent."
        ),
        "dual-charts": (
            "The slopes of one convex surface make a second chart, "
            "and the divergence takes a point from each."
        ),
    },
    "Geodesics": {
        "three-geodesics": (
            "Three paths join two points: one straight in $θ$, one straight in $η$, and the shortest."
        ),
        "half-plane": "Gaussians form a hyperbolic half-plane, where the shortest paths are semicircles.",
        "parallel-transport": (
            "Carry one vector by the e-rule and another by the m-rule, and their inner product never changes."
        ),
    },
    "Projections": {
        "pythagoras": "Divergences add exactly when an m-geodesic meets an e-geodesic at a right angle.",
        "projection": "The closest member of a flat subfamily is the foot of a perpendicular.",
        "critical-points": (
            "A right angle marks every level point of the divergence, so it need not mark the closest one."
        ),
        "em-algorithm": (
            "Alternating e- and m-projections between the data and a model never raise the divergence."
        ),
    },
    "The geometry of dropout": {
        "alpha-mean": (
            "Each $α$ averages distributions its own way, "
            "and a model that holds the $α$-geodesics holds the means."
        ),
        "curvature-volume": (
            "A ball holds more than a flat one where curvature is negative, and less where it is positive."
        ),
        "dropout-submodels": (
            "Dropping a unit leaves a sub-model, and an average of the sub-models' fits can leave the model."
        ),
        "second-fundamental-form": (
            "The part of an acceleration that leaves the model measures its bend, "
            "and a penalty on that flattens it."
        ),
        "dropout-vs-erm": (
            "Whether dropout beats plain fitting turns on the strength of the signal, "
            "for either sign of curvature."
        ),
        "dropout-network": (
            "Dropping hidden units makes a cloud of networks, "
            "whose geometric mean is the weight-scaled network."
        ),
    },
    "Data and learning": {
        "natural-gradient": (
            "Plain gradient descent depends on the chart, but the natural gradient's flow does not."
        ),
        "kl-fits": "Forward KL fits a Gaussian to all of a mixture, but reverse KL may settle on one mode.",
        "centroids": (
            "Averaging the expectation parameters gives one centroid, and averaging the natural ones another."
        ),
        "voronoi": (
            "Cells that are curved in one chart are straight in another, and k-means never raises its loss."
        ),
        "chernoff": (
            "Two growing balls first touch on the e-geodesic, "
            "and their radius is the best test's error exponent."
        ),
        "cramer-rao": "Estimates from repeated samples fill the inverse Fisher ellipse, and shrink with it.",
        "bivariate-normals": "Between two normals, each of four geometries has its own path of ellipses.",
    },
}
MESSAGES = {name: message for topics in SUBJECTS.values() for name, message in topics.items()}
# The gallery makes their videos first.
HEADLINES = ("chart-bending", "tangent-gap", "legendre-intercept", "three-geodesics", "pythagoras")
RECIPES = SUBJECTS["Data and learning"].keys()  # each is written as a user's topic is, with its script


class TopicInfo(NamedTuple):
    """A topic and its script have modules with one name, and classes with one name."""

    name: str
    message: str  # as plain text

    @property
    def module(self) -> str:
        return self.name.replace("-", "_")

    @property
    def path(self) -> str:
        """What to import for the topic's class."""
        return f"duallyflat.{'recipes' if self.name in RECIPES else 'diagrams.topics'}.{self.module}"

    @property
    def class_name(self) -> str:
        return self.name.title().replace("-", "")


def topic_names() -> list[str]:
    return sorted(MESSAGES)


def topic_named(typed: str) -> str:
    """A topic's name in its normal spelling."""
    name = typed.strip().lower().replace("_", "-")
    if name not in MESSAGES:
        raise unknown("topic", typed, topic_names())
    return name


def entries() -> dict[str, TopicInfo]:
    """Every topic by name, in teaching order."""
    return {name: TopicInfo(name, message.replace("$", "")) for name, message in MESSAGES.items()}


def subjects() -> dict[str, dict[str, str]]:
    """The subjects that have topics, with their messages as plain text."""
    return {
        subject: {name: entry(name).message for name in topics}
        for subject, topics in SUBJECTS.items()
        if topics
    }


def entry(name: str) -> TopicInfo:
    return entries()[topic_named(name)]


def topic_class(name: str) -> "type[Topic]":
    found = entry(name)
    return getattr(importlib.import_module(found.path), found.class_name)


def load_topic(name: str, params: Mapping[str, object]) -> "Topic":
    return topic_class(name)(params)
