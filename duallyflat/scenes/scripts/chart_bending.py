"""One grid bends from chart to chart with a marked point riding along; its distribution never changes."""

from typing import NamedTuple

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.components.views import ChartDisplay
from duallyflat.diagrams.topics import chart_bending
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.engine.telling import Extras
from duallyflat.scenes.moves import (
    Beat,
    Move,
    Script,
    arrange,
    beat,
    draw,
    focus,
    formula,
    hide,
    hold,
    sentence,
    show,
    sweep,
    trailing,
)


class _Arrival(NamedTuple):
    """What is written and said as the grid arrives in a chart, and the readout that follows its formula."""

    caption: str
    speech: str
    readout: str | None = "in_{}"  # with the chart's key


# By family and chart.
_ARRIVALS = {
    ("gaussian", "ordinary"): _Arrival(
        "A chart gives it two numbers: here, its mean and its width.",
        "To find our way, we draw a grid. The mean, $μ$, runs across, and the width, $σ$, runs up.",
    ),
    ("gaussian", "expectation"): _Arrival(
        r"Name it by its \m{moments}: the grid bends, the bell does not.",
        "We could just as well give the averages of $x$ and of $x$ squared, called $η$. "
        "The grid bends, but the bell never moves.",
    ),
    ("gaussian", "natural"): _Arrival(
        r"Or name it by the \e{coefficients} of $x$ and $x^2$ in its exponent.",
        "A third choice is $θ$, the two coefficients in the exponent. "
        "The grid warps again, and it is still the same bell.",
    ),
    ("categorical", "natural"): _Arrival(
        r"A chart gives it two numbers: here, its \e{logits}.",
        "To find our way, we draw a grid. "
        "Its axes are the logits: the log odds of two faces against the third.",
    ),
    ("categorical", "centred"): _Arrival(
        "Centre the logits: the grid shears, the bars do not move.",
        "To treat all three faces alike, subtract the average of the log probabilities. "
        "The grid leans, but the die is the same.",
        readout=None,
    ),
    ("categorical", "expectation"): _Arrival(
        r"Take \m{probabilities}, and the whole plane fits in a triangle.",
        "Now use the probabilities themselves, called $η$. "
        "However large the logits grow, we stay inside this triangle.",
        readout="expectation",
    ),
    ("categorical", "roots"): _Arrival(
        "Square roots put it on a sphere, seen here from above.",
        "Finally, take twice the square root of each probability. "
        "The squares add up to four, so every die lies on a sphere.",
    ),
    ("gamma", "ordinary"): _Arrival(
        "A chart gives it two numbers: here, its shape and its rate.",
        "To find our way, we draw a grid. The shape runs across, and the rate runs up.",
    ),
    ("gamma", "expectation"): _Arrival(
        r"Name it by its \m{moments}: the grid bends, the density does not.",
        "We could just as well give the averages of log $x$ and of $x$, called $η$. "
        "The grid bends, but the density never moves.",
    ),
    ("gamma", "natural"): _Arrival(
        r"Its exponent's \e{coefficients} only shift and flip the first chart.",
        "A third choice is $θ$, the two coefficients in the exponent. "
        "That only shifts the shape and flips the rate, so the grid is straight again.",
    ),
    ("beta", "ordinary"): _Arrival(
        "A chart gives it two numbers: here, its shape parameters.",
        "To find our way, we draw a grid, with one shape parameter across and the other up.",
    ),
    ("beta", "expectation"): _Arrival(
        r"Name it by its \m{moments}: the grid bends, the density does not.",
        "We could also give the average logs of $x$ and of one minus $x$, called $η$. "
        "The grid bends, but the density never moves.",
    ),
    ("beta", "natural"): _Arrival(
        r"Its \e{exponents} only shift the first chart, so the grid is square again.",
        "A third choice is $θ$, the two powers in the density. "
        "Each is a shape parameter minus one, so the grid straightens out.",
    ),
    ("positive-measures", "expectation"): _Arrival(
        r"A chart gives it two numbers: here, the \m{weights} themselves.",
        "To find our way, we draw a grid, with one weight across and the other up. "
        "These coordinates are called $η$.",
    ),
    ("positive-measures", "natural"): _Arrival(
        r"Take \e{logarithms}: the grid stretches, the bars do not move.",
        "We could just as well give their logarithms, called $θ$. "
        "Small weights spread apart, but the pair itself is unchanged.",
    ),
    ("general", "natural"): _Arrival(
        r"A chart gives it two numbers: here, \e{$\theta$} itself.",
        "The simplest way is to give the two inputs themselves, called $θ$, and draw their grid.",
    ),
    ("general", "expectation"): _Arrival(
        r"No two points share a \m{slope}, so the slopes name them too.",
        "We could just as well give the two slopes of $ψ$, called $η$. "
        "Because $ψ$ is strictly convex, they tell us exactly where we are.",
    ),
}

_UNEQUAL_CELLS = (
    r"\gap{Cells} that were equal now differ in size.",
    "Follow one cell across the grid. "
    "The factor that scales its area changes from place to place, so area depends on the chart.",
)
# The factor by which a cell's area grows from the first chart to the stretched one, a caption and a speech.
_AREAS = {
    "gaussian": (
        r"2\sigma",
        r"\gap{Cells} that were equal now grow with the width.",
        "Follow one cell upward. "
        "In the old chart its area was fixed, but here it is multiplied by twice the width.",
    ),
    "categorical": (
        r"p_0\,p_1\,p_2",
        r"Equal \gap{cells} of logits shrink near the edge: saturation.",
        "Follow one cell. "
        "Its area is multiplied by all three probabilities, so it is crushed wherever a face is rare.",
    ),
    "gamma": (r"\det\,\nabla^2\psi", *_UNEQUAL_CELLS),
    "beta": (r"\det\,\nabla^2\psi", *_UNEQUAL_CELLS),
    "positive-measures": ("1/(w_1 w_2)", *_UNEQUAL_CELLS),
    "general": (
        r"\det\,\nabla^2\psi",
        r"The curvature of $\psi$ says how much each \gap{cell} is stretched.",
        "Follow one cell across the grid. Its area is multiplied by the determinant of the Hessian of $ψ$.",
    ),
}


def _arrival(atlas: Atlas, display: ChartDisplay, *moves: Move) -> Beat:
    """The formula names the point in its own chart, so it is true while the grid is still on its way."""
    caption, speech, readout = _ARRIVALS[atlas.key, display.key]
    named = f"${display.formula}" + (rf" = \val{{{readout.format(display.key)}}}$" if readout else "$")
    return beat(caption, formula(named), *moves, say=speech)


class ChartBending(DiagramScene[chart_bending.ChartBending]):
    topic_name = "chart-bending"

    @classmethod
    def extras(cls, topic: chart_bending.ChartBending) -> Extras:
        return Extras([view.display.key for view in topic.views])

    @classmethod
    def script(cls, topic: chart_bending.ChartBending) -> Script:
        atlas = topic.atlas
        first, *others = atlas.displays
        poster = [view.display.key for view in topic.distinct]
        way_back = reversed(range(len(others))) if len(others) > 1 else (0, 1, 0)

        yield beat(
            f"Each point here is {atlas.noun}.",
            show("point", seconds=0),
            arrange("chart", "distribution", widths=(3, 2)) if topic.portrait else arrange("chart"),
            formula(atlas.definition),
            sentence(2),
            trailing(sweep(5, wander=1), "point"),
            say=f"Think of {atlas.spoken_noun} as a single point. "
            f"Move the point, and the {atlas.subject} beside it changes. "
            "The whole family becomes a surface."
            if topic.portrait
            else f"Think of {atlas.spoken_noun} as a single point. "
            "As it moves, it explores a surface, and we need a way to say where it is.",
        )
        yield _arrival(atlas, first, draw("grid.upright"), draw("grid.level"))
        for position, display in enumerate(others, start=1):
            yield _arrival(atlas, display, hide("cell"), sweep(4, chart=position))
            if display is topic.stretched:
                factor, caption, speech = _AREAS[atlas.key]
                yield beat(
                    caption,
                    draw("cell", seconds=0.6),
                    formula(rf"\gap{{area scale}}$ = {factor} = \gap{{\val{{area}}}}$"),
                    sentence(2),
                    sweep(3.5, slide=1),
                    say=speech,
                )
        yield beat(
            rf"Measure a \fisher{{step}} by {atlas.yardstick}, and all charts agree.",
            hide("cell"),
            draw("step"),
            focus("step", "point", "backdrop"),
            formula(
                r"\fisher{Fisher length $\val{step_length}$}$\qquad$"
                r"length in coordinates $\val{chart_length}$"
            ),
            sentence(2),
            focus(),
            *([hold(0.8), sweep(min(3, 4.5 / len(others)), chart=position)] for position in way_back),
            say="Take one small step, and change charts again. Here even its length in coordinates holds. "
            f"But only its Fisher length, set by {atlas.yardstick}, does so in every possible chart."
            if topic.lengths_agree
            else "Take one small step, and change charts again. "
            "Its length in coordinates depends on the chart. "
            f"Its Fisher length, set by {atlas.yardstick}, does not.",
        )
        yield beat(
            r"Charts only name the points. The \fisher{metric} measures.",
            formula(
                rf"${atlas.describe(topic.point)} \qquad$"
                r"\fisher{each ellipse: steps of Fisher length $\val{step_length}$}"
            ),
            arrange(*poster, widths=[0.08 + (topic.poster[key].aspect or 1) for key in poster]),
            say="So these are pictures of one space. "
            "However it looks, each ellipse holds the very same steps.",
        )
