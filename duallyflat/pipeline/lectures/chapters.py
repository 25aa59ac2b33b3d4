"""A lecture's chapters once they are rendered. Titles, messages and captions are in our markup."""

import base64
import json
import os
import shutil
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from duallyflat.errors import BadInput
from duallyflat.pipeline.spec.lecture_options import SPEECH, ChapterSpec
from duallyflat.pipeline.spec.slides import Slide, printed_part, slide_from_json, walk
from duallyflat.pipeline.spec.video_options import Quality


class Narration(NamedTuple):
    """A beat's speech. Its samples and its times start with the beat."""

    place: int  # of its samples in the lecture's speech, in bytes
    samples: int
    cues: Sequence[tuple[float, float, str]]
    end: float  # with the silence that follows
    durations: Sequence[float]  # of the beat's shots, if the speech retimes them


class TimedBeat(NamedTuple):
    number: int  # counting from 1
    frames: range  # in the chapter's clip, from a key frame
    caption: str = ""
    speech: str = ""  # plain text
    lead: int = 0  # frames before the caption appears
    template: str = ""  # the caption as it is written, with any live numbers by name
    subcaptions: tuple[tuple[float, float, str], ...] = ()  # a plain scene's own, in seconds of the beat
    formulas: Sequence[str] = ()
    recording: Path | None = None
    rest: int | None = None  # the frame of the clip that shows the beat's end, if its last frame does not
    motion: int = 0  # the last of its frames that differs from the one before, counting from 0
    reading: float = 0  # seconds that a silent movie holds a step of a slide, which is one frame of its clip
    spans: Sequence[Sequence[Any]] = ()  # a film's shots, each as a `pacing.Span`
    narration: Narration | None = None
    notes: str = ""  # the speech in our markup, with its formulas, unless it is a script's or the caption


class Chapter(NamedTuple):
    name: str
    title: str
    message: str
    beats: list[TimedBeat]
    quality: Quality
    clip: Path | None = None  # an mp4, if the lecture's format needs one
    figure: bytes = b""  # for the handout, the PDF of a topic or of a scene made from one
    pages: bytes = b""  # for the format "slides", a PDF with a page for each beat; a user's scene has none
    slides: Sequence[Slide] = ()  # if it is made of slides, those, as typeset. Their steps are its beats.
    cutouts: Path | None = None  # for the format "pptx", an archive of those slides' formulas and pictures
    phrases: Mapping[str, Sequence[str]] = {}  # for a new script, with what their placeholders stand for
    pictures: Mapping[str, Path] = {}  # its slides' images, and for the handout their figures, by name


def as_json(
    title: str,
    message: str,
    count: int,
    beats: list[TimedBeat],
    quality: Quality,
    slides: Sequence[Slide] = (),
) -> str:
    """`count` is the number of beats in the whole scene, of which the clip may show only some."""
    rows = [beat._asdict() | {"frames": [beat.frames.start, beat.frames.stop]} for beat in beats]
    return json.dumps(
        {
            "title": title,
            "message": message,
            "count": count,
            "beats": rows,
            "quality": quality,
            "slides": slides,
        },
        default=str,
    )


def with_figure(outline: str, figure: bytes) -> str:
    return json.dumps(json.loads(outline) | {"figure": base64.b64encode(figure).decode()})


def with_phrases(outline: str, phrases: Mapping[str, Sequence[str]]) -> str:
    return json.dumps(json.loads(outline) | {"phrases": phrases})


def attach(outline: str, movie: Path) -> None:
    """Appends an MP4 box that players skip. It ends with its own length, so that it can be found again."""
    content = outline.encode()
    length = (len(content) + 12).to_bytes(4)
    with movie.open("ab") as file:
        file.write(length + b"free" + content + length)


def copy_without_outline(movie: Path, target: Path) -> None:
    shutil.copyfile(movie, target)
    os.truncate(target, movie.stat().st_size - len(_attached(movie)))


def has_frames(outline: Path) -> bool:
    """Whether it is attached to a movie."""
    return outline.suffix != ".beats" and outline.stat().st_size > len(_attached(outline))


def narrations(speech: Path, chapter: str) -> dict[int, Narration]:
    """By beat."""
    return {
        int(number): Narration(*row) for number, row in json.loads(_attached(speech)[8:-4])[chapter].items()
    }


def _attached(movie: Path) -> bytes:
    with movie.open("rb") as file:
        file.seek(-4, os.SEEK_END)
        file.seek(-int.from_bytes(file.read()), os.SEEK_END)
        return file.read()


def load(spec: ChapterSpec, files: Mapping[str, Path], folder: Path) -> Chapter:
    """`files` are those of all chapters, by chapter and format."""
    outline = files[f"{spec.name}.beats"]
    stored = json.loads(outline.read_bytes() if outline.suffix == ".beats" else _attached(outline)[8:-4])
    speeches, recordings = dict(spec.speeches), dict(spec.recordings)
    given: dict[str, Collection[int]] = {
        "is a speech": speeches,
        "is a recording": recordings,
        "are seconds": dict(spec.seconds),
    }
    for what, numbers in given.items():
        if (last := max(numbers, default=0)) > stored["count"]:
            raise BadInput(f"{spec.name} has {stored['count']} beats, but there {what} for beat {last}")

    def beat(row: dict[str, Any]) -> TimedBeat:
        number = row["number"]
        return TimedBeat(**row)._replace(
            frames=range(*row["frames"]),
            speech=speeches.get(number, row["speech"]),
            notes="" if number in speeches else row["notes"],
            recording=folder / recordings[number] if number in recordings else None,
        )

    clip, pdf, pages = (files.get(f"{spec.name}.{kind}") for kind in ("mp4", "pdf", "pages"))
    figure = pdf.read_bytes() if pdf else base64.b64decode(stored.get("figure", ""))
    width, height, fps = stored["quality"]
    quality = Quality(width, height, Fraction(fps))
    # In a plain movie, a section with no animation has no frames.
    beats = [each for each in map(beat, stored["beats"]) if each.frames]
    if SPEECH in files:
        beats = _narrated(beats, narrations(files[SPEECH], spec.name), float(quality.fps))
    chapter = Chapter(spec.name, stored["title"], stored["message"], beats, quality, clip, figure)
    chapter = chapter._replace(cutouts=files.get(f"{spec.name}.cutouts"))
    slides = [*map(slide_from_json, stored["slides"])]
    blocks = [*walk(block for slide in slides for block in slide.blocks)]
    keys = {each.name: printed_part(spec.name, each.name) for each in blocks if each.kind == "figure"}
    pictures = {each.name: folder / each.name for each in blocks if each.kind == "image"}
    chapter = chapter._replace(pictures=pictures | {name: files[k] for name, k in keys.items() if k in files})
    phrases = stored.get("phrases", {})
    for key in (key for key in files if key.startswith(f"{spec.name}.phrases-")):  # of the figures on slides
        phrases = phrases | json.loads(files[key].read_bytes())
    return chapter._replace(phrases=phrases, pages=pages.read_bytes() if pages else b"", slides=slides)


def _narrated(beats: list[TimedBeat], spoken: Mapping[int, Narration], fps: float) -> list[TimedBeat]:
    """With the frames that they have in the retimed clip."""
    found, gained = [], 0
    for beat in beats:
        narration, start = spoken.get(beat.number), beat.frames.start + gained
        if narration and narration.durations:
            *_, seconds = accumulate(narration.durations)  # rounded just as the shots' offsets are
            gained += round(seconds * fps) - len(beat.frames)
        found.append(beat._replace(frames=range(start, beat.frames.stop + gained), narration=narration))
    return found
