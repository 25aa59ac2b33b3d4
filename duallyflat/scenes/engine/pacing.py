"""Retimes beats, to a length or to their speech.

Only the shots' seconds change. Their keyframes stay, and with them the labels and every other beat's frames.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import Literal, NamedTuple

from duallyflat.diagrams.core.story import read_seconds
from duallyflat.errors import BadInput, blame
from duallyflat.scenes.engine.timeline import Shot
from duallyflat.scenes.moves import of_kinds

MOST_STRETCH = 3  # a motion that is slower than this looks like a still


class Span(NamedTuple):
    """What pacing needs to know of a shot. A motion is a sweep, a bend or a tracing."""

    seconds: float
    kind: Literal["motion", "fade", "hold"]
    sentence: int = 0  # that it waits for


def spans_of(shots: Sequence[Shot], beat: int, since: float = 0) -> list[Span]:
    """A motion that starts before the time `since` keeps its pace, as a fade does."""

    def span(shot: Shot) -> Span:
        if of_kinds(shot.changes, "pose", "parameter", "drawn") and shot.start >= since:
            return Span(shot.seconds, "motion")
        return Span(shot.seconds, "fade" if shot.changes else "hold", shot.sentence)

    return [span(shot) for shot in shots if shot.beat == beat]


def to_length(spans: Sequence[Span], seconds: float) -> list[float]:
    """The seconds of each shot, in a beat of that length.

    A longer beat has slower motions, and then a longer rest. In a shorter one, fades are the last to hurry.
    """
    if seconds >= sum(span.seconds for span in spans):
        return _padded(_stretched(spans, seconds), seconds)
    fades = sum(span.seconds for span in spans if span.kind == "fade")
    scale = max((seconds - fades) / (sum(span.seconds for span in spans) - fades), 1 / MOST_STRETCH)
    hurried = [span.seconds * (1 if span.kind == "fade" else scale) for span in spans]
    return [each * seconds / sum(hurried) for each in hurried]


def to_speech(
    spans: Sequence[Span], lead: float, lengths: Sequence[float]
) -> tuple[list[float], list[float]]:
    """The seconds of each shot, and when each sentence starts, given their `lengths`.

    The speech starts at `lead`. At a mark, the picture and the speech wait for each other.
    A mark for a sentence that is not there is passed over. The speech may outlast the last shot.
    """
    marks, seconds, starts = [(0, 0)], list[float](), list[float]()
    for index, span in enumerate(spans):
        if marks[-1][1] < span.sentence <= len(lengths):
            marks.append((index + 1, span.sentence - 1))
    for (first, said), (stop, due) in pairwise([*marks, (len(spans), len(lengths))]):
        now = sum(seconds)
        *own, end = accumulate(lengths[said:due], initial=max(now, lead))
        starts += own
        stretched = _stretched(spans[first:stop], end - now)
        seconds += _padded(stretched, end - now) if stop < len(spans) else stretched
    return seconds, starts


def retimed(shots: Sequence[Shot], durations: Mapping[int, Sequence[float]]) -> list[Shot]:
    """`durations` has the seconds of each shot of some beats, counting from 1."""
    found: list[Shot] = []
    now = 0.0
    for beat, group in groupby(shots, lambda shot: shot.beat):
        own, offset = list(group), 0.0
        for shot, seconds in zip(own, durations.get(beat + 1) or [shot.seconds for shot in own], strict=True):
            scripted = shot.scripted if seconds == shot.seconds else shot.scripted or shot.seconds
            found.append(replace(shot, start=now, offset=offset, seconds=seconds, scripted=scripted))
            now, offset = now + seconds, offset + seconds
    return found


def with_lengths(shots: Sequence[Shot], lengths: Mapping[int, float]) -> list[Shot]:
    """`lengths` has the seconds of some beats, counting from 1."""
    for number, seconds in lengths.items():
        if not 1 <= number <= (count := shots[-1].beat + 1):
            raise BadInput(f"there are seconds for beat {number}, but the scene has {count} beats")
        with blame(f"beat {number}: seconds"):
            read_seconds(seconds)
    return retimed(shots, {n: to_length(spans_of(shots, n - 1), length) for n, length in lengths.items()})


def _stretched(spans: Sequence[Span], seconds: float) -> list[float]:
    """With the motions slowed alike, as far as they may be, for all to last that long."""
    moving = sum(span.seconds for span in spans if span.kind == "motion")
    spare = max(seconds - sum(span.seconds for span in spans), 0)
    scale = min(1 + spare / moving, MOST_STRETCH) if moving else 1
    return [span.seconds * (scale if span.kind == "motion" else 1) for span in spans]


def _padded(durations: list[float], seconds: float) -> list[float]:
    """The last is a hold, and takes any time that is left."""
    return [*durations[:-1], durations[-1] + max(seconds - sum(durations), 0)]
