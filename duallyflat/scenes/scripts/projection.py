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
    draw,
    focus,
    formula,
    hide,
    hold,
    jump,
    morph,
    sentence,
    show,
    sweep,
    trailing,
)

# These are hidden while R is on a foot, whose own marker and name they would crowd. R's ring stays.
_R_AND_NAME = ("R.marker", "R.label")


def _beside(panel: str) -> list[Move]:
    return arrange("chart", panel, widths=(6, 5))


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

        def only(kind: Kind) -> Move:
            return focus(kind, f"Q_{kind}", "P", "S", "R", "reading", "tether", "onward", "direct", "bars")

        def theorem(kind: Kind, more: str = "") -> list[Move]:
            leg, onward, direct = topic.terms(kind)
            return formula(rf"$\gap{{{direct}}} = \{kind}{{{leg}}} + \{other_kind(kind)}{{{onward}}}{more}$")

        def split(kind: Kind, more: str = "") -> list[Move]:
            ends = topic.slide(kind)
            return [
                *measured(kind),
                *morph(hide("m.leg.label", "e.leg.label"), show("bar", "onward", "direct"), _beside("bars")),
                *theorem(kind, more),
                *([sentence(2)] if kind == first and not topic.is_member else []),
                *(sweep(2.3, place=end) for end in (ends[::-1] if kind == first else ends)),
                show(*_R_AND_NAME, seconds=0.2),
            ]

        yield beat(
            "Which member $R$ of the subfamily $S$ is closest to $P$?",
            morph(show("P", "R", "reading"), _beside("profile")),
            draw("S"),
            formula(topic.flat.definition),
            hold(1),
            sentence(2),
            formula(rf"measure it by $\{first}{{{topic.name(first)}}} = \val{{direct}}$"),
            trailing(sweep(2.5, place=far), "reading"),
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
            sentence(2),
            sweep(3, place=topic.places[first]),
            hide(*_R_AND_NAME, seconds=0.2),
            landed(first),
            hide("tether", seconds=0),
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
            theorem(first),
            morph(
                hide("onward", "direct", *_R_AND_NAME),
                jump(reverse=second == "e", place=topic.slide(second)[0]),
                show("tether"),
                _beside("profile"),
                becoming={"direct": "tether"},
            ),
            [] if topic.has_one_foot else sentence(2),
            draw(f"{second}.graph"),
            measured(second),
            only(second),
            sweep(3, place=topic.places[second]),
            landed(second),
            hide("tether", seconds=0),
            show(f"{first}.leg", seconds=0.2),
            focus(),
            say=f"Take {spoken(second)} instead, and here the lowest point is the same as before."
            if topic.has_one_foot
            else f"But the order matters. Take {spoken(second)} instead, "
            f"and the lowest point is found by dropping an {second}-geodesic onto $S$.",
        )
        caption, speech, leftover = _second_split(topic)
        yield beat(caption, only(second), split(second, leftover), say=speech)
        latest = theorem(second, leftover)
        if topic.portrait:
            latest = formula(
                r"mean log-likelihood $= -\mathrm{entropy}(P) - \m{\mathrm{KL}[P:R]} = \val{likelihood}$"
            )
            yield beat(
                r"If $P$ is the data, its \m{m-projection} $Q_m$ is the maximum-likelihood fit.",
                morph(
                    hide("onward", "direct", *_R_AND_NAME),
                    jump(reverse=0, place=topic.slide("m")[0]),
                    show("shown", "m.leg"),
                    _beside("portrait"),
                ),
                latest,
                focus("m", "Q_m", "P", "S", "R", "portrait"),
                sentence(2),
                sweep(2.5, place=topic.slide("m")[1]),
                sweep(2, place=topic.places["m"]),
                say="This is how we fit models. "
                "The average log likelihood is a constant minus KL from $P$ to $R$, "
                "so one peaks where the other is least.",
            )
        caption, speech = _conclusion(topic)
        yield beat(
            caption,
            latest,
            morph(hide("onward", "direct", "R", "reading"), show("m.leg", "e.leg"), _beside("profile")),
            formula(
                rf"$Q_m$ minimises $\m{{{topic.name('m')}}}$, and $Q_e$ minimises $\e{{{topic.name('e')}}}$"
            ),
            say=speech,
        )
