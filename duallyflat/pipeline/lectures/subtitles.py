"""Subtitles as SRT and WebVTT, and a list of chapters for YouTube."""

import html
import math
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from duallyflat.diagrams.core.markup import one_line
from duallyflat.pipeline.lectures.speech.sentences import GLUE, glued

LETTERS_PER_LINE, LETTERS_PER_SECOND = 42, 20
FEWEST_CHAPTERS, SHORTEST_CHAPTER = 3, 10  # with fewer, or one of fewer seconds, YouTube shows none at all
_JOINER = "\u2060"  # it has no width


class Cue(NamedTuple):
    start: float
    end: float
    text: str


def reading_time(text: str) -> float:
    """In seconds, with a little to spare for rounding."""
    return (len(text) + 1) / LETTERS_PER_SECOND


def srt(cues: Iterable[Cue], language: str = "en") -> str:
    def inert(text: str) -> str:
        # SRT has no escapes, so whatever a player would take for a tag, an entity or a time is broken up.
        return re.sub(r"<(?=\S)|&(?=#?\w+;)|\{(?=\\|\w:)|\\(?=[Nnh])|-(?=>)", rf"\g<0>{_JOINER}", text)

    return "".join(
        f"{number}\n{_times(cue, ',')}\n{inert(cue.text)}\n\n"
        for number, cue in enumerate(fitted(cues, language), 1)
    )


def vtt(cues: Iterable[Cue], language: str = "en") -> str:
    blocks = (
        f"{_times(cue, '.')}\n{html.escape(cue.text, quote=False)}\n\n" for cue in fitted(cues, language)
    )
    return "WEBVTT\n\n" + "".join(blocks)


def chapter_list(chapters: Sequence[Cue]) -> str:
    """A chapter that is too short is listed with the next, or the last with the one before."""
    groups: list[Cue] = []
    for index, chapter in enumerate(chapters):
        is_short_end = index == len(chapters) - 1 and _is_short(chapter)
        if groups and (_is_short(groups[-1]) or is_short_end):
            groups[-1] = Cue(groups[-1].start, chapter.end, f"{groups[-1].text}; {chapter.text}")
        else:
            groups.append(chapter)
    lines = []
    for start, _, title in groups:
        minutes, seconds = divmod(int(start), 60)
        hours = f"{minutes // 60}:" if minutes >= 60 else ""
        # YouTube refuses a description with angle brackets in it.
        lines.append(f"{hours}{minutes % 60:02}:{seconds:02} {title.replace('<', '＜').replace('>', '＞')}\n")
    return "".join(lines)


def _is_short(chapter: Cue) -> bool:
    return int(chapter.end) - int(chapter.start) < SHORTEST_CHAPTER


def fitted(cues: Iterable[Cue], language: str) -> Iterator[Cue]:
    """Cues of at most two lines. A longer one is split, and its time is shared by number of letters."""
    for start, end, text in cues:
        lines = [line.replace(GLUE, " ") for line in _lines(glued(one_line(text), language))]
        pairs = ["\n".join(lines[index : index + 2]) for index in range(0, len(lines), 2)]
        pace = (end - start) / max(1, sum(map(len, pairs)))
        for pair in pairs:
            yield Cue(start, start := start + pace * len(pair), pair)


def _lines(text: str) -> list[str]:
    """Wraps the text into lines as even as can be in the fewest cues, so that no cue is a stray word."""
    fewest = len(textwrap.wrap(text, LETTERS_PER_LINE))
    most = fewest if fewest < 2 else 2 * math.ceil(fewest / 2)
    longest_word = min(LETTERS_PER_LINE, max(1, *map(len, text.split(" "))))
    attempts = (textwrap.wrap(text, width) for width in range(longest_word, LETTERS_PER_LINE + 1))
    return next(lines for lines in attempts if len(lines) <= most)


def _times(cue: Cue, point: str) -> str:
    def stamp(seconds: float) -> str:
        whole, thousandths = divmod(round(1000 * max(seconds, 0)), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{thousandths:03}"

    return f"{stamp(cue.start)} --> {stamp(cue.end)}"
