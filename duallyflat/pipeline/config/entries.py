"""The outputs that an asset or a lecture asks for, and the parts that those are assembled from."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from duallyflat.diagrams.core.markup import from_user
from duallyflat.errors import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.config.assets import plain_output, source_of
from duallyflat.pipeline.config.scripts import key_of
from duallyflat.pipeline.dependencies.fingerprints import recipe_digest, relative
from duallyflat.pipeline.spec.lecture_options import CARD, ChapterSpec, LectureSpec
from duallyflat.pipeline.spec.outputs import FORMATS, MOVIE_FORMATS, SUBTITLE_FORMATS, Output, Source
from duallyflat.pipeline.spec.video_options import QUALITIES, VideoOptions, Wording

Settings = Mapping[str, Any]

# Besides its beats, what a format needs of each chapter.
_PARTS = {"mp4": ["mp4"], "mov": ["mp4"], "html": ["mp4"], "pptx": ["mp4"], "pdf": ["pdf"]}
_TIMED = ("mp4", "mov", "srt", "vtt", "txt")
_HANDOUT = {
    "venue": "icml",
    "width": "16cm",
    "theme": "light",
    "colours": (),
    "outlines": False,
    "usetex": False,
    "panels": (),
    "without": (),
    "letters": False,
}


class _Run(NamedTuple):
    """The one run of a user's scene that all of an entry's files share, as its timing may vary."""

    movie: str | None  # its format, if any of the files needs frames
    rests: bool


def outputs_of(
    asset: str, settings: Settings, folder: Path, chapter: str | None = None, *, is_chapter: bool = False
) -> list[Output]:
    """One output for each format. `chapter` is the asset's name in its script, if that is another."""
    source, name, outputs = source_of(settings), chapter or asset, []
    settings = _worded(name, settings)
    kinds = settings.get("formats", ["mp4" if source.kind == "scene" else "pdf"])
    is_narrated = _telling({name: settings}, settings, folder).is_narrated
    # The movie that the subtitles are timed by.
    timed = next((kind for kind in MOVIE_FORMATS if kind in kinds), None)
    run = _Run("mp4" if timed in ("mp4", "mov") else None, True) if is_narrated else _Run(timed, False)
    is_subtitled = source.kind == "scene" and any(kind in kinds for kind in SUBTITLE_FORMATS)
    for kind in kinds:
        if kind not in FORMATS[source.kind]:
            raise BadInput(
                f"formats: a {source.kind} has no {kind}; choose from {', '.join(FORMATS[source.kind])}"
            )
        is_spoken = kind in MOVIE_FORMATS and kind != "gif" and is_narrated
        if is_spoken and (kind == "webm" or settings.get("transparent")):
            raise BadInput("narration needs an mp4 or an opaque mov; or set voice and recordings to false")
        if is_spoken or kind in SUBTITLE_FORMATS or (is_subtitled and kind == run.movie):
            outputs.append(_assembled(asset, kind, [(name, settings)], settings, folder, run))
        else:
            outputs.append(plain_output(asset, kind, settings, folder))
    _check_use(settings, outputs, is_chapter)
    return outputs


def lecture_outputs(
    name: str, settings: Settings, chapters: list[tuple[str, Settings]], folder: Path
) -> list[Output]:
    """`chapters` have their own settings under the lecture's. All take one size and rate, to be joined."""
    common = {"size": QUALITIES["h"][:2], "fps": QUALITIES["h"].fps, "keeps_shape": False} | {
        key: settings[key] for key in ("size", "fps") if key in settings
    }
    title = settings.get("title", from_user(name))
    card = {key: settings[key] for key in ("theme", "colours", "font") if key in settings}
    card |= {"scene": Source("card", ""), "wording": Wording(title, settings.get("subtitle", ""))}
    parts = [(each, _worded(each, {**own, **common})) for each, own in [(CARD, card), *chapters]]
    kinds = list(settings.get("formats", ["mp4"]))
    if not kinds:
        raise BadInput(f"formats: give one or more of {', '.join(FORMATS['lecture'])}")
    for kind in kinds:
        if kind not in FORMATS["lecture"]:
            raise BadInput(f"formats: a lecture has no {kind}; choose from {', '.join(FORMATS['lecture'])}")
    kinds += [*SUBTITLE_FORMATS, "txt"] * ("mp4" in kinds)
    run = _Run("mp4" if any("mp4" in _PARTS.get(kind, ()) for kind in kinds) else None, True)
    settings = {**settings, "title": title}
    return [_assembled(name, kind, parts, settings, folder, run) for kind in dict.fromkeys(kinds)]


def script_output(name: str, chapters: list[tuple[str, Settings]], folder: Path) -> Output:
    if any(source_of(own).kind == "figure" for _, own in chapters):
        raise BadInput(f"{name} is a figure, and has no script")
    worded = [(each, _worded(each, own)) for each, own in chapters]
    return _assembled(name, "toml", worded, {}, folder, _Run(None, True))


def as_part(name: str, output: Output) -> Output:
    """Named by its recipe, so that outputs which need the same part share it."""
    return replace(output, asset=f"{name}-{recipe_digest(output)[:12]}")


def _assembled(
    name: str, kind: str, chapters: list[tuple[str, Settings]], settings: Settings, folder: Path, run: _Run
) -> Output:
    parts = {
        f"{chapter}.{part}": _part(chapter, part, own, folder, run)
        for chapter, own in chapters
        for part in ("beats", *_PARTS.get(kind, ()))
        if part != "pdf" or source_of(own).kind == "topic"
    }
    by_name = dict(chapters)
    telling = _telling(by_name, settings, folder)
    told = {each.name: each if kind in _TIMED else each._replace(recordings=()) for each in telling.chapters}
    telling = replace(
        telling,
        chapters=tuple(told[chapter] for chapter, _ in chapters),
        voice=telling.voice if kind in _TIMED else None,
    )
    inputs = [path for part in parts.values() for path in part.inputs]
    inputs += [own["script"].path for own in by_name.values() if own.get("script")]
    inputs += [folder / path for each in telling.chapters for _, path in each.recordings]
    if telling.voice and telling.voice.endswith(".onnx"):
        inputs += [folder / telling.voice, folder / f"{telling.voice}.json"]
    return Output(
        name, kind, Source("lecture", name), {}, telling, folder, tuple(dict.fromkeys(inputs)), parts
    )


def _part(chapter: str, kind: str, settings: Settings, folder: Path, run: _Run) -> Output:
    own = {
        key: value
        for key, value in settings.items()
        if key not in ("script", "transparent", "still", "sheet")
    }
    if kind == "pdf":
        kind, own = "handout-figure", own | _HANDOUT
    elif source_of(own).kind == "scene":
        kind, own = run.movie or "beats", own | {"outlined": bool(run.movie), "rests": run.rests}
        if run.movie and not run.rests:
            own["transparent"] = settings.get("transparent", False)
    return as_part(chapter or "title", plain_output(chapter, kind, own, folder))


def _worded(name: str, settings: Settings) -> Settings:
    script = settings.get("script")
    passage = script.chapters.get(key_of(name)) if script else None
    if not passage:
        return settings
    wording = None if passage.wording == Wording() else passage.wording
    return {**settings, "wording": wording, "speeches": passage.speeches}


def _telling(chapters: Mapping[str, Settings], settings: Settings, folder: Path) -> LectureSpec:
    def told(name: str, own: Settings) -> ChapterSpec:
        recorded = own["recordings"].chapters.get(key_of(name), {}) if own.get("recordings") else {}
        paths = tuple((number, relative(path, folder)) for number, path in sorted(recorded.items()))
        return ChapterSpec(name, own.get("speeches", ()), paths, own.get("wording") or Wording())

    given = {key: settings[key] for key in ("title", "voice", "theme", "colours", "font") if key in settings}
    return LectureSpec(tuple(told(name, own) for name, own in chapters.items()), **given)


def _check_use(settings: Settings, outputs: list[Output], is_chapter: bool) -> None:
    """A key that would change none of the files is a slip."""
    if not outputs and not is_chapter:
        raise BadInput("formats: only a chapter of a lecture may have none")
    made = [*outputs, *(part for output in outputs for part in output.parts.values())]
    screens = {output.format: output.settings for output in made if isinstance(output.settings, VideoOptions)}
    if "still" in settings and settings.get("sheet"):
        raise BadInput("still: a png is a still or a sheet; for a sheet of some beats, give `beats`")
    for key in ("still", "sheet"):
        if settings.get(key, False) is not False and "png" not in screens:
            raise BadInput(f"{key}: a {key} is a png of a topic or a scene; ask for that format")
    papers = [output.settings for output in outputs if isinstance(output.settings, FigureOptions)]
    if settings.get("panels") and not any(paper.panels for paper in papers):
        raise BadInput("panels: only a topic's figure has them, as pdf, svg, png or tex")
    if "beats" in settings and not is_chapter and not any(screen.beats for screen in screens.values()):
        raise BadInput("beats: only a movie or a sheet has them; for a png of one beat, give `still`")
