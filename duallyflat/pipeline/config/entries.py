"""The outputs that an asset or a lecture asks for, and the parts that those are assembled from."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from duallyflat.diagrams.core.edits import NO_EDITS
from duallyflat.diagrams.core.markup import from_user
from duallyflat.diagrams.core.table_paths import table_paths
from duallyflat.diagrams.core.themes import FONTS
from duallyflat.diagrams.core.translation import Phrasebook, is_english
from duallyflat.errors import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.config.scripts import NO_WORDS, key_of
from duallyflat.pipeline.config.settings import Settings
from duallyflat.pipeline.config.slides import for_page
from duallyflat.pipeline.spec.lecture_options import CARD, SPEECH, ChapterSpec, LectureSpec
from duallyflat.pipeline.spec.outputs import (
    DATA_FORMATS,
    FORMATS,
    MOVIE_FORMATS,
    PAPER_FORMATS,
    STILL_FORMATS,
    SUBTITLE_FORMATS,
    VECTOR_FORMATS,
    DataOutput,
    FigureOutput,
    LectureOutput,
    Output,
    SlidesOutput,
    Source,
    SourceKind,
    VideoOutput,
)
from duallyflat.pipeline.spec.phrases import PHRASES, usual_phrases
from duallyflat.pipeline.spec.portable import relative, short_digest
from duallyflat.pipeline.spec.slides import UNIT, page_of, printed_part, walk
from duallyflat.pipeline.spec.video_options import QUALITIES, VideoOptions, Wording, at_resolution

Chapters = list[tuple[str, Settings]]

# Besides its beats, what a format needs of each chapter.
_PARTS = {
    "mp4": ["mp4"],
    "mov": ["mp4"],
    "html": ["mp4"],
    "pptx": ["mp4"],
    "pdf": ["pdf"],
    "slides": ["pages"],
}
_NARRATED = ("mp4", "mov", "srt", "vtt", "txt")  # the formats that speech changes


class _Run(NamedTuple):
    """The one run of a user's scene that all of an entry's files share, as its timing may vary."""

    movie: str | None  # its format, if any of the files needs frames
    rests: bool  # whether the movie will stop between beats


def outputs_of(
    asset: str,
    settings: Settings,
    folder: Path,
    chapter: str | None = None,
    *,
    is_chapter: bool = False,
    is_on_slide: bool = False,
) -> list[Output]:
    """One output for each format. `chapter` is the asset's name in its script, if that is another."""
    source, name, outputs = settings.source, chapter or asset, []
    settings, formats = with_words(name, settings), settings.asset_formats
    is_filmed = not {*formats}.isdisjoint([*MOVIE_FORMATS, *SUBTITLE_FORMATS, *settings.still_formats])
    settings = replace(settings, shared=is_chapter or is_filmed)
    is_narrated = bool(settings.voice or _chapter_spec(name, settings, folder).recordings)
    # The movie that the subtitles are timed by.
    timed = next((format for format in MOVIE_FORMATS if format in formats), None)
    run = _Run("mp4" if timed in ("mp4", "mov") else None, True) if is_narrated else _Run(timed, False)
    # An mp4 has its subtitles as a track, and a scene's movie comes from the run that times them.
    is_subtitled = any(format in formats for format in SUBTITLE_FORMATS)
    subtitled = timed if is_subtitled and (timed == "mp4" or source.kind == "scene") else None
    settings = replace(settings, author=None, date=None)  # they are for lectures
    for format in formats:
        _check_format(source.kind, format)
        is_spoken = format in MOVIE_FORMATS and format != "gif" and is_narrated
        if is_spoken and (format == "webm" or settings.transparent):
            raise BadInput("narration needs an mp4 or an opaque mov; or set voice and recordings to false")
        if is_spoken or format in SUBTITLE_FORMATS or format == subtitled:
            outputs.append(_assembled(asset, format, [(name, settings)], settings, folder, run))
        else:
            outputs.append(_plain_output(asset, format, settings, folder))
    _check_use(
        replace(settings, panels=None) if is_on_slide else settings, outputs, is_chapter or is_on_slide
    )
    return outputs


def lecture_outputs(name: str, settings: Settings, chapters: Chapters, folder: Path) -> list[Output]:
    """`chapters` have their own settings under the lecture's. All take one size and rate, to be joined."""
    size, fps = settings.size or QUALITIES["h"][:2], settings.fps or QUALITIES["h"].fps
    title = from_user(name) if settings.title is None else settings.title
    card = Settings(scene=Source("card", ""), wording=Wording(title, settings.subtitle or ""))
    card.params = {"author": settings.author or "", "date": settings.date or ""}
    card = replace(card, theme=settings.theme, colours=settings.colours, font=settings.font)
    chapters = [
        (each, with_words(each, replace(own, size=size, fps=fps, keeps_shape=False)))
        for each, own in [(CARD, card), *chapters]
    ]
    if not (formats := settings.formats):
        raise BadInput(f"formats: give one or more of {', '.join(FORMATS['lecture'])}")
    for format in formats:
        _check_format("lecture", format)
    formats = formats + [*SUBTITLE_FORMATS, "txt"] * ("mp4" in formats)
    needed = {part for format in formats for part in _PARTS.get(format, ())}
    run = _Run("mp4" if needed & {"mp4", "pages"} else None, True)
    settings = replace(settings, title=title)
    return [_assembled(name, format, chapters, settings, folder, run) for format in dict.fromkeys(formats)]


def script_output(name: str, chapters: Chapters, folder: Path, lecture: Settings | None = None) -> Output:
    if any(own.source.kind == "figure" for _, own in chapters):
        raise BadInput(f"{name} is a figure, and has no script")
    worded, book = [(each, with_words(each, own)) for each, own in chapters], Phrasebook(is_listing=True)
    listing, figures = [], {}
    for chapter, own in worded:
        shown = {each: replace(its, script=None) for each, its in (own.figures or {}).items()}
        listing.append((chapter, replace(own, phrasebook=book, figures=shown)))
        for number, (each, its) in enumerate(shown.items()):
            part = _plain_output(each, "phrases", replace(its, phrasebook=book, shared=True), folder)
            figures[f"{chapter}.phrases-{number}"] = as_part(each, part)
    settings = Settings(title=name, language=lecture.language) if lecture else Settings()
    output = _assembled(name, "toml", listing, settings, folder, _Run(None, True))
    scripts = (own.script for own in (*(own for _, own in chapters), lecture) if own and own.script)
    phrases = {english: own for script in scripts for english, own in script.phrases}
    options = replace(output.options, phrases=(*phrases.items(),))
    return replace(output, options=options, parts=output.parts | figures)


def as_part(name: str, output: Output) -> Output:
    """Named by its recipe, so that outputs which need the same part share it."""
    return replace(output, asset=f"{name}-{short_digest(output.recipe())[:12]}")


def _plain_output(asset: str, format: str, settings: Settings, folder: Path) -> Output:
    """An output that is made in one go, with no parts."""
    output, edits = _unedited_output(asset, format, settings, folder), settings.edits
    is_video, is_data = isinstance(output, VideoOutput), isinstance(output, DataOutput)
    # What a file has no use for leaves its fingerprint alone.
    edits = replace(
        edits,
        notation=() if format in ("csv", "values") else edits.notation,
        caption=edits.caption * (isinstance(output, FigureOutput) or (is_video and bool(settings.scene))),
        language="" if format in ("csv", "json") else edits.language,
        phrasebook=None if is_data or not edits.phrasebook else replace(edits.phrasebook),  # one of its own
        message=edits.message * (isinstance(output, FigureOutput) and format in PAPER_FORMATS),
        shared=edits.shared and bool(edits.notation or edits.labels or edits.limits) and not is_video,
    )
    if is_video:  # it has one picture: that of the `params`, or else the first multiple
        firsts = {key: values[0] for key, values in settings.each or ()}
        output = replace(output, params=firsts | output.params)
    if settings.topic and (not is_video or (edits.phrasebook and edits.phrasebook.is_listing)):
        output = replace(output, each=settings.each or ())
    return replace(
        output, edits=edits, inputs=output.inputs + ((edits.overlay.file,) if edits.overlay else ())
    )


def _unedited_output(asset: str, format: str, settings: Settings, folder: Path) -> Output:
    source, params = settings.source, settings.params or {}
    inputs = tuple(settings.inputs or ())
    inputs += (source.file,) if source.file else ()
    inputs += tuple(folder / path for path in table_paths(params).values())
    if format in DATA_FORMATS:
        return DataOutput(asset, format, source, params, None, folder, inputs)
    if settings.font and settings.font not in FONTS:
        inputs += (Path(settings.font),)
    if format in (*MOVIE_FORMATS, "beats", *settings.still_formats) or settings.scene:
        inputs += (source.file.with_name("manim.cfg"),) if source.file else ()
        inputs += (settings.script.path,) if settings.script else ()
        return VideoOutput(asset, format, source, params, _video_options(format, settings), folder, inputs)
    if source.file and source.kind == "figure":
        inputs += (source.file.with_name("matplotlibrc"),)
        settings = replace(settings, panels=None)
    options = settings.figure_options(FigureOptions())
    return FigureOutput(asset, format, source, params, options, folder, inputs)


def _video_options(format: str, settings: Settings) -> VideoOptions:
    """Without the settings that the format has no use for, so that they leave its fingerprint alone."""
    is_own_scene = bool(settings.source.file)
    options = settings.applied_to(VideoOptions(), keeps_shape=bool(is_own_scene and settings.keeps_shape))
    still = settings.still if isinstance(settings.still, int) else None
    options = replace(options, seconds=()) if format in STILL_FORMATS else options
    if format in VECTOR_FORMATS:
        beats = (settings.beats or (1, None)) if settings.still == "all" else None
        shape = options.size and at_resolution(
            options.size, QUALITIES["h"].height
        )  # its pixels do not matter
        size = None if shape == QUALITIES["h"][:2] else shape
        return replace(options, still=still, beats=beats, sheet=False, size=size, fps=None, keeps_shape=False)
    options = replace(options, width=None, without=(), outlines=False)
    if format != "png":
        if settings.transparent and format not in ("mov", "webm"):
            raise BadInput(f"transparent: {format} has no alpha channel; use mov or webm")
        return replace(options, still=None, sheet=False)
    if settings.sheet:
        return replace(options, still=None, transparent=False)
    # The state of a user's scene may depend on the frame rate, even in a still.
    return replace(options, still=still, beats=None, fps=options.fps if is_own_scene else None)


def _assembled(
    name: str, format: str, chapters: Chapters, settings: Settings, folder: Path, run: _Run
) -> Output:
    parts = {
        f"{chapter}.{part}": as_part(chapter or "title", _part(chapter, part, own, folder, run))
        for chapter, own in chapters
        for part in _parts_for(format, own.source.kind)
    }
    for chapter, own in chapters if format == "pdf" else ():
        paper = replace(own, venue="icml", theme="light", colours=None)
        figures = _figure_parts(paper, folder) if own.slides else {}
        parts |= {printed_part(chapter, key): part for key, part in figures.items()}
    specs, voice = [_chapter_spec(chapter, own, folder) for chapter, own in chapters], settings.voice or None
    if format not in _NARRATED:
        specs, voice = [spec._replace(recordings=()) for spec in specs], None
    phrases = tuple(pair for pair in settings.script.phrases if pair[0] in PHRASES) if settings.script else ()
    lecture = settings.applied_to(LectureSpec(()), chapters=tuple(specs), voice=voice, phrases=phrases)
    lecture = lecture if voice else replace(lecture, speech_rate=1.0)
    parts = _in_stages(name, parts, lecture, folder)
    inputs = [path for part in parts.values() for path in part.inputs]
    inputs += [own.script.path for _, own in chapters if own.script]
    inputs += [folder / path for spec in specs for _, path in spec.recordings]
    if voice and voice.endswith(".onnx"):
        inputs += [folder / voice, folder / f"{voice}.json"]
    return LectureOutput(
        name, format, Source("lecture", name), {}, lecture, folder, tuple(dict.fromkeys(inputs)), parts
    )


def _in_stages(name: str, parts: dict[str, Output], lecture: LectureSpec, folder: Path) -> dict[str, Output]:
    """The outlines, the speech that is made from them, and the rest. A clip has as parts what it waits for.

    Only its outline tells whether a user's scene is a film, which can be retimed, or has been run already.
    """
    first = {key: part for key, part in parts.items() if key.endswith(".beats")}
    speech: dict[str, Output] = {}
    if lecture.is_narrated:
        spoken = LectureOutput(name, SPEECH, Source("lecture", name), {}, lecture, folder, parts=first)
        speech = {SPEECH: as_part(name, spoken)}
    staged = first | speech | parts
    for chapter in lecture.chapters:
        clip, key = parts.get(f"{chapter.name}.mp4"), f"{chapter.name}.beats"
        if isinstance(clip, VideoOutput) and (speech or clip.options.rests):
            staged[f"{chapter.name}.mp4"] = replace(clip, parts={key: parts[key]} | speech)
    return staged


def _parts_for(format: str, kind: SourceKind) -> list[str]:
    """A scene is run once, so its outline has its figure, and its clip has its pages."""
    if (format, kind) == ("pptx", "slides"):
        return ["beats", "cutouts"]
    parts = [part for part in _PARTS.get(format, ()) if part != "pdf" or kind == "topic"]
    return ["beats", *("mp4" if part == "pages" and kind == "scene" else part for part in parts)]


def _part(chapter: str, format: str, settings: Settings, folder: Path, run: _Run) -> Output:
    if settings.slides:
        return _slides_part(chapter, "pdf" if format == "pages" else format, settings, folder)
    if format == "pages":
        width = f"{UNIT * page_of(settings.size or QUALITIES['h'][:2])[0]:.0f}bp"
        own = replace(settings, script=None, transparent=None, still="all", width=width, without=None)
        return _plain_output(chapter, "pdf", replace(own, formats=["pdf"], sheet=None), folder)
    if format == "pdf":  # a handout sets its figures in its own way
        kept = {
            key: vars(settings)[key] for key in ("topic", "params", "each", "inputs", "font", *vars(NO_EDITS))
        }
        own = replace(Settings(**kept), shared=True)
        return _plain_output(chapter, "handout-figure", own, folder)
    own = replace(settings, script=None, transparent=None)
    if settings.source.kind == "scene":
        format, own = run.movie or "beats", replace(own, outlined=bool(run.movie), rests=run.rests)
        if run.movie and not run.rests:
            own.transparent = settings.transparent
    return _plain_output(chapter, format, own, folder)


def _slides_part(chapter: str, format: str, settings: Settings, folder: Path) -> Output:
    assert settings.slides
    blocks = [*walk(block for slide in settings.slides.slides for block in slide.blocks)]
    phrases = usual_phrases(settings.language or "en") | dict(
        settings.script.phrases if settings.script else ()
    )
    names = sorted({block.name for block in blocks if block.kind == "theorem" and block.name})
    options = settings.applied_to(
        settings.slides,
        **{key: vars(settings.slides)[key] for key in ("slides", "title", "message")},
        phrases=tuple((name, phrases[name]) for name in names),
    )
    options, _ = for_page(options)
    if format != "beats":  # a page does not show its notes, so new ones leave it in the cache
        shown = (slide._replace(notes=("",) * len(slide.notes)) for slide in options.slides)
        options = replace(options, slides=(*shown,))
    screen = replace(settings, venue="beamer", theme=options.theme, font=options.font or "modern")
    parts = _figure_parts(screen, folder)
    inputs = [folder / block.name for block in blocks if block.kind == "image"]
    inputs += [path for part in parts.values() for path in part.inputs]
    inputs += [settings.source.file] if settings.source.file and format == "beats" else []
    inputs += [Path(options.font)] if options.font and options.font not in FONTS else []
    return SlidesOutput(
        chapter, format, settings.source, {}, options, folder, (*dict.fromkeys(inputs),), parts
    )


def _figure_parts(settings: Settings, folder: Path) -> dict[str, Output]:
    """The figures on a chapter's slides, by key. Each is printed for its place, in the chapter's look."""
    assert settings.slides
    parts, slides = {}, replace(settings.slides, size=settings.size or settings.slides.size)
    for key, (name, points) in for_page(slides)[1].items():
        own = replace((settings.figures or {})[name], venue=settings.venue, width=f"{points}bp", height=None)
        own = replace(own, theme=settings.theme, colours=settings.colours, font=settings.font)
        own = replace(own, shared=True, usetex=None, still=None, sheet=None)
        parts[key] = as_part(name, _plain_output(name, "pdf", with_words(name, own), folder))
    return parts


def with_words(name: str, settings: Settings) -> Settings:
    """With what the script has for the chapter of this name."""
    if not (script := settings.script):
        return settings
    passage = script.chapters.get(key_of(name), NO_WORDS)
    # A script that is in English as it was written changes no picture, and so no fingerprint.
    is_edited = passage.phrases or any(english != own for english, own in script.phrases)
    if is_edited or not is_english(settings.language):
        settings = replace(settings, phrasebook=Phrasebook(script.path, script.phrases, passage.phrases))
    if passage == NO_WORDS:
        return settings
    settings = replace(settings, message=passage.wording.message, phrases=passage.phrases)
    wording = None if passage.wording == Wording() else passage.wording
    return replace(settings, wording=wording, speeches=passage.speeches, seconds=passage.seconds)


def _chapter_spec(name: str, settings: Settings, folder: Path) -> ChapterSpec:
    recorded = settings.recordings.chapters.get(key_of(name), {}) if settings.recordings else {}
    paths = tuple((number, relative(path, folder)) for number, path in sorted(recorded.items()))
    return ChapterSpec(
        name,
        settings.speeches or (),
        paths,
        settings.wording or Wording(),
        settings.phrases or (),
        settings.seconds or (),
    )


def _check_format(kind: SourceKind, format: str) -> None:
    if format not in FORMATS[kind]:
        remedy = ", or if it is a Plot name it under `topic`" * (
            kind != "lecture" and format in FORMATS["topic"]
        )
        raise BadInput(f"formats: a {kind} has no {format}; choose from {', '.join(FORMATS[kind])}{remedy}")


def _check_use(settings: Settings, outputs: list[Output], is_chapter: bool) -> None:
    """A key that would change none of the files is a mistake."""
    if not outputs and not is_chapter:
        raise BadInput("formats: only a chapter of a lecture may have none")
    _check_stills(settings)
    made = [*outputs, *(part for output in outputs for part in output.parts.values())]
    if settings.panels and not any("panels" in each.settings() for each in made):
        raise BadInput("panels: only a topic's figure has them, as pdf, svg, png or tex")
    if settings.each and not is_chapter and not any(output.each for output in made):
        raise BadInput("each: only a topic's figure or data has multiples; in a video, use `sweep`")
    for key, told in (("story", settings.story), ("sweep", settings.sweep)):
        if told and not is_chapter and not VideoOutput.among(made):
            raise BadInput(f"{key}: only a video has one; ask for an mp4, a still or a sheet")
    if settings.beats and not is_chapter and not any("beats" in each.settings() for each in made):
        raise BadInput(
            'beats: only a movie, a sheet or a pdf with still = "all" has them; for one beat, give `still`'
        )


def _check_stills(settings: Settings) -> None:
    formats = settings.still_formats
    if settings.still and settings.sheet:
        raise BadInput("still: a png is a still or a sheet; for a sheet of some beats, give `beats`")
    if settings.sheet and "png" not in formats:
        raise BadInput("sheet: a sheet is a png of a topic or a scene; ask for that format")
    if settings.still and not formats:
        raise BadInput("still: a still is a png, pdf or svg of a topic or a scene; ask for one of those")
    if settings.still == "all" and formats != ["pdf"]:
        raise BadInput("still: a png or an svg shows one beat; for all of them, ask for only a pdf")
    if "pdf" in formats and "tex" in settings.asset_formats:
        raise BadInput(
            "formats: tex captions the figure, but with `still` the pdf is a beat; make two assets"
        )
