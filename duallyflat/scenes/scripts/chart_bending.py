"""One grid bends from chart to chart with a marked point riding along; its distribution never changes."""

from collections.abc import Iterator

from duallyflat.diagrams.topics import chart_bending
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import Beat, arrange, beat, draw, formula, hide, hold, show, sweep


class ChartBending(DiagramScene[chart_bending.ChartBending]):
    topic_name = "chart-bending"
    title = "One family, many charts"

    @classmethod
    def pose(cls, topic: chart_bending.ChartBending) -> dict[str, float]:
        return {"chart": 0, "wander": 0, "slide": 0}

    @classmethod
    def script(cls, topic: chart_bending.ChartBending) -> Iterator[Beat]:
        atlas = topic.atlas
        first, *others = atlas.tour
        way_back = reversed(range(len(others))) if len(others) > 1 else (0, 1, 0)

        yield beat(
            f"Each point here is {atlas.noun}.",
            show("point", seconds=0),
            arrange("chart", "distribution", widths=(3, 2)) if topic.portrait else arrange("chart"),
            formula(atlas.definition),
            sweep(5, wander=1),
            say=f"Think of {atlas.spoken_noun} as a single point. "
            f"Move the point, and the {atlas.subject} beside it changes. "
            "The whole family becomes a surface."
            if topic.portrait
            else f"Think of {atlas.spoken_noun} as a single point. "
            "As it moves, it explores a surface, and we need a way to say where it is.",
        )
        yield beat(
            first.caption,
            draw("grid.upright"),
            draw("grid.level"),
            formula(first.formula),
            hold(1),
            say=first.speech,
        )
        for position, display in enumerate(others, start=1):
            yield beat(
                display.caption,
                hide("cell"),
                sweep(3.5, chart=position),
                formula(display.formula),
                hold(0.8),
                say=display.speech,
            )
            if display is atlas.stretched:
                yield beat(
                    atlas.area_caption,
                    draw("cell", seconds=0.6),
                    formula(rf"\gap{{area scale}}$ = {atlas.area_formula} = \gap{{\val{{area}}}}$"),
                    sweep(3.5, slide=1),
                    say=atlas.area_speech,
                )
        yield beat(
            rf"Measure a \fisher{{step}} by {atlas.yardstick}, and all charts agree.",
            hide("cell"),
            draw("step"),
            formula(
                r"\fisher{Fisher length $\val{step_length}$}$\qquad$"
                r"length in coordinates $\val{chart_length}$"
            ),
            *([hold(0.8), sweep(min(3, 4.5 / len(others)), chart=position)] for position in way_back),
            say="Take one small step, and change charts again. Here even its length in coordinates holds. "
            f"But only its Fisher length, set by {atlas.spoken_yardstick}, does so in every possible chart."
            if topic.lengths_agree
            else "Take one small step, and change charts again. "
            "Its length in coordinates depends on the chart. "
            f"Its Fisher length, set by {atlas.spoken_yardstick}, does not.",
        )
        yield beat(
            r"Charts only name the points. The \fisher{metric} measures.",
            formula(
                rf"${atlas.describe(topic.point)} \qquad$"
                r"\fisher{each ellipse: steps of Fisher length $\val{step_length}$}"
            ),
            arrange(*topic.poster, widths=[0.08 + (panel.aspect or 1) for panel in topic.poster.values()]),
            say="So these are pictures of one space. "
            "However it looks, each ellipse holds the very same steps.",
        )
