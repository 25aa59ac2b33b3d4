"""The moves that a scene's script is made of.

Everything on screen follows from one table of numbers, and a move eases some of them to new values.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, get_args

from duallyflat.diagrams.core.markup import with_values
from duallyflat.errors import BadInput

# Of a panel: the limits and the aspect that it has in place of its own, as far as it is "held".
Limit = Literal["x0", "x1", "y0", "y1", "aspect"]
Kind = Literal[
    "pose", "drawn", "opacity", "panel", "left", "right", "parameter", "origin", "held", Limit,
    "room", "caption", "formula", "title", "focus", "pulse", "sketch", "morph",
]  # fmt: skip
State = dict[tuple[Kind, str], float]

LIMITS: tuple[Limit, ...] = get_args(Limit)
# These come and go over the picture, and leave its layout alone.
PASSING: tuple[Kind, ...] = ("caption", "formula", "title", "focus", "pulse", "sketch", "morph")
WORDS: tuple[Kind, ...] = ("room", *PASSING)  # the other kinds make up the picture
DIMMED: tuple[Kind, str] = ("focus", "")  # how far all that is out of focus has dimmed
MORPHED: tuple[Kind, str] = ("morph", "")  # how far a morph has come

_MORPH = 1.6  # seconds


@dataclass(frozen=True)
class Move:
    """Sets its `starts` at once, and eases to its `targets`.

    If it `replaces` some kinds, it instead fades out all of those kinds but its targets.
    If it `resets`, its `starts` are the whole picture. An `early` one comes before its beat's caption.
    One that `morphs` turns what is on screen into what the moves of no length before it have made.
    """

    seconds: float
    targets: State = field(default_factory=dict)
    starts: State = field(default_factory=dict)
    linear: bool = False
    replaces: tuple[Kind, ...] = ()
    resets: bool = False
    early: bool = False
    sentence: int = 0  # of the beat's speech, which it waits for
    morphs: bool = False
    becoming: tuple[tuple[str, str], ...] = ()  # in a morph, old names of marks with their new ones
    trails: tuple[str, ...] = ()


class Beat(NamedTuple):
    """One idea: its caption, the moves that show it, and what a narrator says meanwhile."""

    caption: str
    moves: tuple[Move, ...]
    speech: str | None = None  # in our markup


Script = Iterator[Beat]


def beat(caption: str, *moves: Move | Iterable[Move], say: str | None = None) -> Beat:
    """`say` is written to be heard, with dollars round its symbols. Without it, the caption is read."""
    flat = tuple(_flat(moves))
    if (marks := [move.sentence for move in flat if move.sentence]) != sorted(set(marks)):
        raise BadInput(f"the sentences of {caption!r:.40} must be marked in order, and not as {marks}")
    return Beat(caption, flat, say and with_values(say))


def draw(*names: str, seconds: float = 1.0) -> Move:
    """Trace lines from their start. A name also covers the marks below it: "e" covers "e.label"."""
    return Move(seconds, _all("drawn", names, 1), _all("drawn", names, 0) | _all("opacity", names, 1))


def show(*names: str, seconds: float = 0.5, opacity: float = 1.0) -> Move:
    return Move(seconds, _all("opacity", names, opacity))


def hide(*names: str, seconds: float = 0.4) -> Move:
    return show(*names, seconds=seconds, opacity=0)


def but(move: Move, *names: str) -> Move:
    """The same reveal, leaving out some members of the groups that it names."""
    hidden = _all("opacity", names, 0)
    return replace(move, targets=move.targets | hidden, starts=move.starts | hidden)


def sweep(seconds: float, *, linear: bool = False, **pose: float) -> Move:
    """Move the diagram's own arguments; every frame on the way is computed from the geometry."""
    return Move(seconds, {("pose", name): value for name, value in pose.items()}, linear=linear)


def trailing(move: Move, *names: str) -> Move:
    """The same sweep, in which these points leave a fading trail."""
    return replace(move, trails=names)


def jump(**pose: float) -> Move:
    return sweep(0, linear=False, **pose)


def hold(seconds: float) -> Move:
    return Move(seconds)


def sentence(number: int) -> Move:
    """With narration, the moves after this start with that sentence of the beat's speech, counting from 1."""
    if not isinstance(number, int) or number < 1:
        raise BadInput(f"there is no sentence {number!r:.40}; they count from 1")
    return Move(0, sentence=number)


def focus(*names: str, seconds: float = 0.4) -> Move:
    """Dim all but these marks or panels, until the next `focus` or the next beat. With none, dim nothing."""
    return Move(seconds, {DIMMED: float(bool(names))} | _all("focus", names, 1))


def formula(text: str = "") -> list[Move]:
    r"""Put a formula under the picture, or change the one there into it. `\val{name}` is a live readout."""
    return [Move(0.9, {("formula", text): 1}, linear=True)] if text else replacing("formula", text)


def arrange(*panels: str, widths: Iterable[float] | None = None) -> list[Move]:
    """Put these panels in a row: others leave, those on screen slide over, and shared marks travel."""
    shares = list(widths or [1] * len(panels))
    edges: State = {}
    for index, panel in enumerate(panels):
        edges["left", panel] = sum(shares[:index]) / sum(shares)
        edges["right", panel] = sum(shares[: index + 1]) / sum(shares)
    leave, enter = replacing("panel", *panels)
    return morph(leave, Move(0, edges), enter)


def morph(
    *moves: Move | Iterable[Move], seconds: float = _MORPH, becoming: Mapping[str, str] | None = None
) -> list[Move]:
    """Turn the picture straight into the one that these moves end on.

    A mark travels to its namesake, or to the one that it is `becoming`. The frames on the way are not
    geometry, so prefer a sweep where there is one.
    """
    instant = [replace(move, seconds=0) for move in _flat(moves) if not move.morphs]
    return [*instant, Move(seconds, morphs=True, becoming=tuple((becoming or {}).items()))]


def replacing(kind: Kind, *names: str, seconds: float = 0.25) -> list[Move]:
    """Fade out all of a kind but `names`, and only then fade those in, so that the two never overlap."""
    return [
        Move(seconds, _all(kind, names, 1), replaces=(kind,)),
        Move(seconds, _all(kind, filter(None, names), 1)),
    ]


def of_kinds(state: State, *kinds: Kind) -> State:
    return {key: value for key, value in state.items() if key[0] in kinds}


def visible(state: State, wanted: Kind) -> list[tuple[str, float]]:
    return [(name, value) for (kind, name), value in state.items() if kind == wanted and value > 0]


def _flat(moves: Iterable[Move | Iterable[Move]]) -> Iterator[Move]:
    return (each for move in moves for each in ([move] if isinstance(move, Move) else move))


def _all(kind: Kind, names: Iterable[str], value: float) -> State:
    return {(kind, name): value for name in names}
