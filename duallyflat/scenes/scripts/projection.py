"""R slides along the subfamily, and the divergence is least just as its geodesic comes square."""

from collections.abc import Iterator

from duallyflat.diagrams.components.paths import Kind, other_kind
from duallyflat.diagrams.topics import projection
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import (
    Beat,
    Move,
    arrange,
    beat,
    but,
    draw,
    formula,
    hide,
    hold,
    jump,
    show,
    sweep,
)

_WIDTHS = (6, 5)
# These are hidden while R is on a foot, whose own marker and name they would crowd. R's ring stays.
_R_AND_NAME = ("R.marker", "R.label")


def _second_split(topic: projection.Projection) -> tuple[str, str, str]:
    """A caption, a speech, and what the formula needs besides the two legs."""
    if len(topic.flat.flatness) == 2:
        return (
            "$S$ is flat both ways, so this order splits exactly too.",
            "This $S$ is straight in both charts, so Pythagoras applies again, "
            "and the bars match wherever $R$ goes.",
            "",
        )
    if topic.is_member:
        return (
            "The first leg has no length, so this order splits exactly too.",
            "Since $P$ is its own foot, the whole divergence lies in the second part, "
            "and the bars match wherever $R$ goes.",
            "",
        )
    first = topic.kinds[0]
    return (
        rf"The \{first}{{{first}-geodesic}} onward can leave $S$, so this split need not add up.",
        "This time the path on to $R$ need not stay in $S$, so its corner need not be square. "
        "That can leave something over.",
        r" + \cross{\mathrm{leftover}}",
    )


def _conclusion(topic: projection.Projection) -> tuple[str, str]:
    """A caption and a speech."""
    if topic.is_member:
        return "A member of $S$ is its own projection, in either order.", (
            "So a point that is already in $S$ stays where it is, whichever order we use."
        )
    if topic.has_one_foot:
        return "Here both orders of the divergence have the same foot.", (
            "So each order finds its projection by dropping a perpendicular, and here the two coincide."
        )
    return "Each order of the divergence has its own foot of the perpendicular.", (
        "So there are two projections, one for each order, and each is found by dropping a perpendicular."
    )


class Projection(DiagramScene[projection.Projection]):
    topic_name = "projection"

    @classmethod
    def pose(cls, topic: projection.Projection) -> dict[str, float]:
        first = topic.kinds[0]
        return {"place": topic.slide(first)[0], "reverse": first == "e"}

    @classmethod
    def script(cls, topic: projection.Projection) -> Iterator[Beat]:
        first, second = topic.kinds
        far = topic.slide(first)[1]
        flat = " and ".join(rf"\{kind}{{{kind}-flat}}" for kind in topic.flat.flatness)

        def measured(kind: Kind) -> list[Move]:
            return formula(
                rf"$\{kind}{{{topic.name(kind)}}} = \val{{direct}}$,"
                r"   angle at $R$ in the metric: $\val{angle}$"
            )

        def spoken(kind: Kind) -> str:
            return f"{topic.atlas.divergence_name} from {'$P$ to $R$' if kind == 'm' else '$R$ to $P$'}"

        def landed(kind: Kind) -> Move:
            return show(f"Q_{kind}", f"{kind}.leg", f"{kind}.corner", f"{kind}.lowest")

        def split(kind: Kind, more: str = "") -> list[Move]:
            leg, onward, direct = topic.terms(kind)
            ends = topic.slide(kind)
            return [
                hide("m.leg.label", "e.leg.label", seconds=0.2),
                *arrange("chart", "bars", widths=_WIDTHS),
                show("bar", "onward", "direct"),
                *formula(rf"$\gap{{{direct}}} = \{kind}{{{leg}}} + \{other_kind(kind)}{{{onward}}}{more}$"),
                *(sweep(2.3, place=end) for end in (ends[::-1] if kind == first else ends)),
                show(*_R_AND_NAME, seconds=0.2),
            ]

        yield beat(
            "Which member $R$ of the subfamily $S$ is closest to $P$?",
            arrange("chart", "profile", widths=_WIDTHS),
            show("P"),
            draw("S"),
            formula(topic.flat.definition),
            hold(1.5),
            show("R", "reading"),
            formula(rf"measure it by $\{first}{{{topic.name(first)}}} = \val{{direct}}$"),
            sweep(2.5, place=far),
            draw(f"{first}.graph"),
            say="Suppose we must replace $P$ by a member of a smaller family, $S$. "
            f"Let a candidate, $R$, slide along it, and keep track of {spoken(first)}.",
        )
        yield beat(
            "$P$ is in $S$, so the closest member is $P$ itself."
            if topic.is_member
            else rf"At the closest, the \{first}{{{first}-geodesic}} from $P$ meets $S$ at a right angle.",
            draw("tether", seconds=0.7),
            measured(first),
            sweep(3, place=topic.places[first]),
            hide(*_R_AND_NAME, seconds=0.2),
            landed(first),
            hide("tether", seconds=0),
            hold(0.5),
            say="Here $P$ already belongs to $S$. "
            "So $R$ slides right onto it, and the divergence falls to zero."
            if topic.is_member
            else f"Join $P$ to $R$ by an {first}-geodesic, and watch the angle. "
            "Just as the graph bottoms out, the corner becomes square.",
        )
        yield beat(
            f"$S$ is {flat}, so Pythagoras makes every other $R$ farther.",
            split(first),
            say="The part between $P$ and the foot is zero here, so all of the divergence lies along $S$."
            if topic.is_member
            else "Why is this the best? For any other member, the divergence splits in two: "
            "a fixed part between $P$ and the foot, and a part along $S$, which can only add.",
        )
        yield beat(
            "Reverse the divergence, and find the closest member again.",
            hide("onward", "direct", "R", "reading", "bar"),
            arrange("chart", "profile", widths=_WIDTHS),
            jump(reverse=second == "e", place=topic.slide(second)[0]),
            but(draw(f"{second}.graph", "tether", "R", "reading"), *_R_AND_NAME),
            measured(second),
            sweep(3, place=topic.places[second]),
            landed(second),
            hide("tether", seconds=0),
            show(f"{first}.leg", seconds=0.2),
            say=f"Take {spoken(second)} instead, and here the lowest point is the same as before."
            if topic.has_one_foot
            else f"But the order matters. Take {spoken(second)} instead, "
            f"and the lowest point is found by dropping an {second}-geodesic onto $S$.",
        )
        caption, speech, leftover = _second_split(topic)
        yield beat(caption, split(second, leftover), say=speech)
        if topic.portrait:
            yield beat(
                r"If $P$ is the data, its \m{m-projection} $Q_m$ is the maximum-likelihood fit.",
                hide("onward", "direct", "R", "bar"),
                jump(reverse=0, place=topic.slide("m")[1]),
                arrange("chart", "portrait", widths=_WIDTHS),
                but(show("R", "shown", "m.leg"), *_R_AND_NAME),
                formula(
                    r"mean log-likelihood $= -\mathrm{entropy}(P) - \m{\mathrm{KL}[P:R]} = \val{likelihood}$"
                ),
                sweep(3, place=topic.places["m"]),
                say="This is how we fit models. "
                "The average log likelihood is a constant minus KL from $P$ to $R$, "
                "so one peaks where the other is least.",
            )
        caption, speech = _conclusion(topic)
        yield beat(
            caption,
            hide("onward", "direct", "R", "reading", "bar"),
            arrange("chart", "profile", widths=_WIDTHS),
            show("m.leg", "e.leg"),
            formula(
                rf"$Q_m$ minimises $\m{{{topic.name('m')}}}$, and $Q_e$ minimises $\e{{{topic.name('e')}}}$"
            ),
            say=speech,
        )
