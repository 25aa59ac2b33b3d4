"""Makes a movie or a picture, of a topic or of the user's own scene."""

import gc
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from manim import Scene, tempconfig

from duallyflat import scenes
from duallyflat.diagrams.core.edits import NO_EDITS
from duallyflat.diagrams.core.story import read_story
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.sources import topic_from
from duallyflat.errors import BadInput, blame
from duallyflat.pipeline.dependencies.user_code import load
from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.manim_backend.settings import configured, keep_files_in
from duallyflat.pipeline.manim_backend.shortcuts import take_shortcuts
from duallyflat.pipeline.manim_backend.tex import explain_tex_errors
from duallyflat.pipeline.manim_backend.tex_cache import keep_formulas
from duallyflat.pipeline.manim_backend.voiceovers import find_voiceovers, wait_for_voiceovers
from duallyflat.pipeline.media import mux
from duallyflat.pipeline.media.encoders import segment
from duallyflat.pipeline.media.mux import Cut
from duallyflat.pipeline.media.tiles import Pixels
from duallyflat.pipeline.spec.outputs import SEGMENTED_FORMATS, VECTOR_FORMATS, VideoOutput
from duallyflat.pipeline.spec.tasks import DIVISIBLE, Task, Tell
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.pipeline.writers.loading import loaded

_PAUSE = 2  # seconds that a lecture shows a section with no animation, or longer if its words need it

# With only these set, a scene made from a topic is its film, whose frames do not depend on each other.
_TOPIC = {"topic_name", "topic", "topic_class", "texts", "is_script_edited", "is_script_automatic"}
_SCRIPT = {"title", "message", "captions", "pose", "script", "extras", "story", "story_captions"}
_SETTINGS = {"seconds", "durations", "params", "theme", "colours", "font", "edits", *vars(NO_EDITS)}


def write(task: Task, output: VideoOutput, tell: Tell) -> None:
    options = output.options
    keep_files_in(task.scratch / f"media-{task.share}")
    if output.source.file:
        find_voiceovers(output.source.file.parent)
        explain_tex_errors()
        keep_formulas()
        take_shortcuts()
    with configured(options) as setup:
        scene = scene_class(output)
        is_film, rests = _is_film(scene), []
        if output.format in VECTOR_FORMATS:
            if not is_film and output.source.kind != "card":
                raise BadInput(
                    f"{scene.__name__} has animations of its own, so it has no {output.format}; ask for png"
                )
            from duallyflat.pipeline.writers import vector_stills

            task.file.write_bytes(vector_stills.of_scene(scene, options, output.format))
            return
        # A chapter that turns out to be a film gives only its outline, as its speech may yet retime it.
        is_outline = output.format == "beats" or (is_film and options.rests and options.outlined)
        if is_divisible := is_film and output.format in SEGMENTED_FORMATS and not is_outline:
            tell(DIVISIBLE)
        elif task.share:
            return  # the scene was edited after the first process had loaded it
        gc.freeze()  # or each full collection would go through all of Manim
        wait_for_voiceovers()
        settle = partial(setup.settle, fills=hasattr(scene, "topic_name"))
        stage = Stage(scene, options.transparent, settle=settle)
        if output.format == "png":
            from duallyflat.pipeline.writers import stills

            picture = stills.of_film(stage, options) if is_film else stills.of_scene(stage, options)
            picture.convert("RGBA" if options.transparent else "RGB").save(task.file)
        elif is_outline:
            if not is_film:
                stage.wants = lambda first, count: 0
                _run(stage, options, lambda pixels, is_new: None)
        elif is_divisible:
            from duallyflat.pipeline.writers import segments

            with tempconfig({"from_animation_number": 0, "upto_animation_number": -1}):
                if not segments.write(task, options, stage, tell):
                    return  # another process finishes the file
        else:
            rests = _play(task, options, stage, tell)
        if output.format == "beats" or options.outlined:
            from duallyflat.pipeline.lectures import chapters, outline

            found = outline.of_film(stage, options) if is_film else outline.of_scene(stage, options, rests)
            if options.rests and hasattr(scene, "topic_name"):
                from duallyflat.pipeline.writers.figure_files import handout_figure

                found = chapters.with_figure(
                    found, handout_figure(scene.topic_class()(scene.params), options.font)
                )
            if (book := output.edits.phrasebook) and book.is_listing and hasattr(scene, "topic_name"):
                from duallyflat.pipeline.writers.phrase_listing import phrases_of

                found = chapters.with_phrases(found, phrases_of(scene, book, output.each))
            if options.outlined:
                chapters.attach(found, task.file)
            else:
                task.file.write_text(found)


def scene_class(output: VideoOutput) -> Any:
    """The scene, as a subclass with the output's parameters and look if it is made from a topic."""
    source, options = output.source, output.options
    if source.kind == "card":
        from duallyflat.scenes.engine.title_card import TitleCard

        found: Any = TitleCard
    else:
        found = load(source) if source.file else source.name
    if not (isinstance(found, type) and issubclass(found, Scene)):
        if isinstance(found, type) and not issubclass(found, Topic):
            raise BadInput(f"{source.name} is not a Manim scene or a Topic subclass")
        found = scenes.scene_for(topic_from(found, source.name))
    elif source.kind == "topic":
        raise BadInput(f"{source.name} is a Manim scene; make it an asset, and name it under `scene`")
    if not hasattr(found, "topic_name"):
        told = {"params": output.params, "story": options.story, "sweep": options.sweep}
        for key, given in (told | output.edits.of_marks).items():
            if given:
                raise BadInput(f"{key}: {source.name} is not made from a topic, so it takes none")
        return found
    own: Any = found
    changes = {
        "params": own.params | output.params,
        "theme": options.theme or own.theme,
        "colours": own.colours | dict(options.colours),
        "font": options.font or own.font,
        "edits": loaded(output.edits),
    }
    with blame("story"):
        changes["story"] = (options.story or read_story(own.story)) + options.sweep
    if _is_film(found):  # any other scene's beats are its sections, which hold
        changes |= {"seconds": own.seconds | dict(options.seconds), "durations": dict(options.durations)}
    if own.topic:
        changes["topic"] = topic_from(own.topic)  # once, and before its code has run
    if options.wording:
        title, message, captions = options.wording
        changes |= {"story_captions": dict(captions)} | ({"title": title} if title else {})
        changes |= {} if message is None else {"message": message}
    return type(found.__name__, (found,), changes)


def _is_film(scene: Any) -> bool:
    """Whether it is made from a topic, and replaces none of the code that plays it."""
    if not hasattr(scene, "topic_name"):
        return False
    added = [base for base in scene.__mro__ if base not in scenes.DiagramScene.__mro__]
    # Classes differ in notes such as __module__, but special methods such as __init__ are code.
    names = {
        name for base in added for name, value in vars(base).items() if name[:2] != "__" or callable(value)
    }
    return not any(hasattr(scenes.DiagramScene, name) for name in names - _TOPIC - _SCRIPT - _SETTINGS)


def _run(
    stage: Stage, options: VideoOptions, rest: Callable[[Pixels, bool], None], last_beat: int | None = None
) -> None:
    if options.rests:
        stage.rest, stage.pause = rest, math.ceil(_PAUSE * stage.quality.fps)
    stage.lengths = {number: round(seconds * stage.quality.fps) for number, seconds in options.seconds}
    stage.run(last_beat)
    if not last_beat and (last := max(stage.lengths, default=0)) > len(stage.beats):
        raise BadInput(f"there are seconds for beat {last}, but the scene has {len(stage.beats)} beats")


def _play(task: Task, options: VideoOptions, stage: Stage, tell: Tell) -> list[int]:
    """The whole scene runs, so that the chosen beats look as they do within it, but only they are painted.

    Manim's last frame of an animation comes before its end. Where that shows, and the movie will rest, the
    true end of the beat follows all the beats, as a key frame. The numbers of those beats are returned.
    """
    quality, (first_beat, last_beat) = stage.quality, options.beats or (1, None)
    files: list[Path] = []
    rests: dict[int, Path] = {}

    def is_chosen() -> bool:
        return first_beat <= stage.beat <= (last_beat or stage.beat)

    def rest(pixels: Pixels, is_new: bool) -> None:
        if is_new and is_chosen():
            rests[stage.beat] = task.file.with_stem(f"rest-{stage.beat}")
            with segment(rests[stage.beat], quality, alone=True) as append:
                append(pixels, 1, None)

    stage.wants = lambda first, count: count * is_chosen()
    with _opened(task, options, stage, files, tell):
        # An outline counts all the beats, so that a script can be checked against them.
        _run(stage, options, rest, None if options.outlined else last_beat)
    name = type(stage.scene).__name__
    if not stage.frames:
        raise BadInput(f"{name} neither plays nor waits, so it has no movie; ask for png")
    beats, sound = options.chosen(len(stage.beats)), stage.sound()
    start, stop = stage.beats[beats[0]].start, stage.beats[beats[-1]].stop
    if start == stop:
        raise BadInput(
            f"beats: {name} neither plays nor waits in them, so they have no movie; ask for a still"
        )
    if sound and options.beats:
        sound = sound.between(start / quality.fps, stop / quality.fps)
    if files:
        cuts = [Cut(file) for file in (*files, *rests.values())]
        mux.join(cuts, task.file, quality.fps, [sound] if sound else [])
    return list(rests)


@contextmanager
def _opened(task: Task, options: VideoOptions, stage: Stage, files: list[Path], tell: Tell) -> Iterator[None]:
    """Takes the stage's frames. Any segments that they make are added to `files`."""
    if task.output.format == "gif":
        from duallyflat.pipeline.media.gifs import gif

        with gif(task.file, stage.quality) as stage.sink:
            yield
        return
    from duallyflat.pipeline.writers.played_segments import Cutter

    cutter, scene = Cutter(task, stage.quality, options.transparent, tell), stage.scene
    stage.show = lambda frame, count: cutter.add(
        frame, count, stage.beat, scene.renderer.num_plays, scene.duration
    )
    yield
    files += cutter.finish()
