"""The α-means of two binomials, which stay on their model at α = 1 alone."""

from dataclasses import replace

from duallyflat.diagrams.components.tosses import BINOMIALS, arch, up_to
from duallyflat.diagrams.core.diagram import Panel
from duallyflat.diagrams.core.formatting import written
from duallyflat.diagrams.core.marks import RIGHT, Curve, Label, Point
from duallyflat.diagrams.core.topic import memoize
from duallyflat.diagrams.topics.alpha_mean.ensembles import LANDMARKS, landmark, with_mean
from duallyflat.geometry import alpha_geodesic

_PAIR = BINOMIALS([0.15, 0.85])
_VIEW = up_to(0.78)
_MODEL = arch(_VIEW, "model") | {"pair": Point(_VIEW.at(_PAIR))}
_AS_E_GEODESIC = _MODEL | arch(_VIEW, "model", role="e")


@memoize
def _means(alpha: float) -> Curve:
    return Curve(lambda t: _VIEW.at(alpha_geodesic(_PAIR[0], _PAIR[1], t, alpha)), role="gap")


@memoize
def one_mean(alpha: float, weight: float) -> tuple[Panel, float]:
    """The mean that gives this weight to the second member, and its p₁."""
    mean = alpha_geodesic(_PAIR[0], _PAIR[1], weight, alpha)
    return _VIEW.panel(with_mean(_VIEW.at(mean), _AS_E_GEODESIC | {"means": _means(alpha)})), mean[1]


def three_means() -> Panel:
    # The geometric means cover its middle, so the model is named near an end.
    marks = _MODEL | {"model.label": Label("model", _VIEW.at(BINOMIALS([0.06, 0.94])), "muted", RIGHT)}
    for alpha, (name, role, dash) in LANDMARKS.items():
        middle = _VIEW.at(alpha_geodesic(_PAIR[0], _PAIR[1], 0.5, alpha))
        marks[name] = replace(_means(alpha), role=role, dash=dash)
        marks |= landmark(alpha, rf"$\alpha = {written(alpha)}$", middle)
    return replace(_VIEW.panel(marks), title="means of two binomials")
