"""How a lecture or a narrated video is to be put together. It needs no heavy import."""

from dataclasses import dataclass
from typing import NamedTuple

from duallyflat.pipeline.spec.phrases import usual_phrases
from duallyflat.pipeline.spec.video_options import Wording

CARD = ""  # the title card's name among the chapters; no asset can have it
SPEECH = "speech"  # the key and the format of the part that has all of a lecture's narration


class ChapterSpec(NamedTuple):
    """A chapter, with the user's own speech and recordings by beat."""

    name: str
    speeches: tuple[tuple[int, str], ...] = ()
    recordings: tuple[tuple[int, str], ...] = ()  # paths from the manifest's folder
    wording: Wording = Wording()
    phrases: tuple[tuple[str, str], ...] = ()  # its own translations, for a new script to keep
    seconds: tuple[tuple[int, float], ...] = ()


@dataclass(frozen=True)
class LectureSpec:
    chapters: tuple[ChapterSpec, ...]
    title: str | None = None  # a single video has none
    voice: str | None = None  # a name, or a path from the manifest's folder
    speech_rate: float = 1.0  # of the voice
    theme: str | None = None
    colours: tuple[tuple[str, str], ...] = ()
    font: str | None = None
    author: str | None = None  # this and the date are in our markup, as the title is
    date: str | None = None
    language: str = "en"  # a BCP 47 tag
    phrases: tuple[
        tuple[str, str], ...
    ] = ()  # the script's translations of `PHRASES`, or for a new script all

    def phrase(self, english: str) -> str:
        """One of `PHRASES` in the lecture's language, as plain text."""
        return dict(self.phrases).get(english) or usual_phrases(self.language)[english]

    @property
    def is_narrated(self) -> bool:
        return bool(self.voice) or any(chapter.recordings for chapter in self.chapters)
