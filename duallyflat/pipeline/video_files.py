"""Makes a movie or a picture, of a topic or of the user's own scene."""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from manim import Scene, tempconfig

from duallyflat import scenes
from duallyflat.diagrams.catalog import entry
from duallyflat.errors import BadInput
from duallyflat.pipeline import movies
from duallyflat.pipeline.encoders import segment
from duallyflat.pipeline.manim_adapter import Stage
from duallyflat.pipeline.manim_settings import configured, keep_files_in
from duallyflat.pipeline.movies import Cut
from duallyflat.pipeline.outputs import Output
from duallyflat.pipeline.screen import Quality, Screen
from duallyflat.pipeline.tasks import Task
from duallyflat.pipeline.tiles import Pixels, Sink, Tiles
from duallyflat.pipeline.user_code import load

# With only these set, a scene made from a topic is its film, whose frames do not depend on each other.
_SCRIPT_AND_SETTINGS = {
    "topic_name",
    "title",
    "message",
    "captions",
    "params",
    "theme",
    "colours",
    "font",
    "pose",
    "script",
}


def write(task: Task, screen: Screen, advance: Callable[[float], None]) -> None:
    keep_files_in(task.scratch / f"media-{task.share}")
    scene = scene_class(task.output)
    gc.freeze()  # or each full collection would go through all of Manim
    with configured(screen) as quality:
        is_film = _is_film(scene)
        new_stage = partial(Stage, scene, screen.transparent, sealed=is_film)
        if task.output.format == "beats":
            from duallyflat.pipeline.lectures import outline

            found = (
                outline.of_film(scene.film(), screen, quality)
                if is_film
                else outline.of_scene(new_stage(), screen, quality)
            )
            task.file.write_text(found)
        elif task.output.format == "png":
            from duallyflat.pipeline import stills

            if is_film:
                picture = stills.of_film(new_stage(), scene.film(), screen)
            else:
                picture = stills.of_scene(new_stage, screen, quality.fps)
            picture.convert("RGBA" if screen.transparent else "RGB").save(task.file)
        elif is_film and task.output.format != "gif":
            from duallyflat.pipeline import shared_movies

            with tempconfig({"from_animation_number": 0, "upto_animation_number": -1}):
                shared_movies.write(task, screen, quality, new_stage(), advance)
        elif task.claim("whole"):
            _play(task, screen, quality, new_stage())


def scene_class(output: Output) -> Any:
    """The scene, as a subclass with the output's parameters and look if it is made from a topic."""
    source, screen = output.source, output.settings
    if source.kind == "card":
        found = import_module("duallyflat.scenes.title_card").TitleCard
    else:
        found = load(source) if source.file else getattr(scenes, entry(source.name).class_name)
    if not (isinstance(found, type) and issubclass(found, Scene)):
        raise BadInput(f"{source.name} is not a Manim scene")
    if not hasattr(found, "topic_name"):
        if output.params:
            raise BadInput(f"params: {source.name} is not made from a topic, so it takes none")
        return found
    assert isinstance(screen, Screen)
    own: Any = found
    changes = {
        "params": own.params | output.params,
        "theme": screen.theme or own.theme,
        "colours": own.colours | dict(screen.colours),
        "font": screen.font or own.font,
    }
    if screen.wording:
        title, message, captions = screen.wording
        changes |= {"captions": own.captions | dict(captions), "title": title or own.title}
        changes |= {} if message is None else {"message": message}
    return type(found.__name__, (found,), changes)


def _is_film(scene: Any) -> bool:
    if not hasattr(scene, "topic_name"):
        return False
    added = [base for base in scene.__mro__ if base not in scenes.DiagramScene.__mro__]
    # Classes differ in notes such as __module__, but special methods such as __init__ are code.
    names = {
        name for base in added for name, value in vars(base).items() if name[:2] != "__" or callable(value)
    }
    return not any(hasattr(scenes.DiagramScene, name) for name in names - _SCRIPT_AND_SETTINGS)


def _play(task: Task, screen: Screen, quality: Quality, stage: Stage) -> None:
    """The whole scene runs, so that the chosen beats look as they do within it, but only they are painted."""
    if screen.beats:
        first_beat = screen.beats[0]
        stage.wants = lambda first, count: count * (stage.beat >= first_beat)
    files: list[Path] = []
    with _opened(task, screen, quality, stage, files) as stage.sink:
        stage.run(last_beat=screen.last_beat)
    if not stage.frames:
        raise BadInput(
            f"{type(stage.scene).__name__} neither plays nor waits, so it has no movie; ask for png"
        )
    beats, sound = screen.chosen(len(stage.beats)), stage.sound()
    if sound and screen.beats:
        sound = sound.between(stage.beats[beats[0]].start / quality.fps, stage.frames / quality.fps)
    if files:
        movies.join([Cut(file) for file in files], task.file, quality.fps, [sound] if sound else [])


@contextmanager
def _opened(task: Task, screen: Screen, quality: Quality, stage: Stage, files: list[Path]) -> Iterator[Sink]:
    """Each beat is a segment, added to `files`, so that a lecture can cut the movie there."""
    if task.output.format == "gif":
        from duallyflat.pipeline.gifs import gif

        with gif(task.file, quality) as sink:
            yield sink
        return
    sinks: dict[int, Sink] = {}

    def append(pixels: Pixels, count: int, changed: Tiles | None) -> None:
        if stage.beat not in sinks:
            current.close()
            sinks.clear()
            files.append(task.file.with_stem(f"beat-{stage.beat}"))
            sinks[stage.beat] = current.enter_context(
                segment(files[-1], quality, screen.transparent, alone=True)
            )
            changed = None
        sinks[stage.beat](pixels, count, changed)

    with ExitStack() as current:
        yield append
