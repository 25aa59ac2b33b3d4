"""Makes a movie or a still, of a topic or of the user's own scene."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from manim import Scene
from PIL import Image

from duallyflat import scenes
from duallyflat.diagrams.catalog import entry
from duallyflat.errors import BadInput
from duallyflat.pipeline import movies
from duallyflat.pipeline.manim_adapter import Stage, configured, keep_files_in
from duallyflat.pipeline.movies import Pixels, Sink
from duallyflat.pipeline.outputs import Output
from duallyflat.pipeline.screen import Quality, Screen
from duallyflat.pipeline.tasks import Task
from duallyflat.pipeline.user_code import load


def write(task: Task, screen: Screen, advance: Callable[[float], None]) -> None:
    keep_files_in(task.scratch)
    scene = scene_class(task.output)
    with configured(screen) as quality:
        stage = Stage(scene, screen.transparent)
        if task.output.source.kind == "topic":
            _topic(task, screen, quality, stage, advance)
        elif task.output.format == "png":
            _save_still(stage.still(screen.still), screen, task.file)
        else:
            with _opened(task, 0, screen, quality) as stage.sink:
                stage.run()
                if not stage.frames:
                    raise BadInput(
                        f"{scene.__name__} neither plays nor waits, so it has no movie; ask for png"
                    )
            _finish(task, quality, stage.sound())


def scene_class(output: Output) -> Any:
    """The scene, as a subclass with the output's parameters and look if it is made from a topic."""
    source, screen = output.source, output.settings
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
    return type(found.__name__, (found,), changes)


def still_time(film: Any, beat: int | None) -> float:
    times = film.beat_times()
    if beat and beat > len(times):
        raise BadInput(f"there is no beat {beat}; the scene has {len(times)}")
    return times[(beat or len(times)) - 1][1]


def _topic(
    task: Task, screen: Screen, quality: Quality, stage: Stage, advance: Callable[[float], None]
) -> None:
    """Each beat is a segment of its own, so the bytes do not depend on how many processes share them."""
    film = stage.scene.film()
    if task.output.format == "png":
        stage.scene.show_moment(film, still_time(film, screen.still))
        _save_still(stage.picture(), screen, task.file)
        return
    lengths = [end - start for start, end in film.beat_times()]
    beats = _dealt(lengths, task.shares)[task.share] if task.share < task.shares else []
    for group in [[beat] for beat in beats] if task.output.divisible else [beats]:
        with _opened(task, group[0], screen, quality) as sink:
            stage.sink = _reporting(sink, advance, sum(lengths) * float(quality.fps))
            stage.scene.play_film(film, group)
    if task.shares in (1, task.share):
        _finish(task, quality, None)


def _dealt(lengths: list[float], hands: int) -> list[list[int]]:
    """Beats shared out evenly by length, each hand in playing order."""
    dealt: list[list[int]] = [[] for _ in range(hands)]
    for beat in sorted(range(len(lengths)), key=lambda beat: -lengths[beat]):
        min(dealt, key=lambda hand: sum(lengths[each] for each in hand)).append(beat)
    return [sorted(hand) for hand in dealt]


def _reporting(sink: Sink, advance: Callable[[float], None], frames: float) -> Sink:
    def append(pixels: Pixels, count: int) -> None:
        sink(pixels, count)
        advance(round(count / frames, 7))

    return append


def _opened(task: Task, number: int, screen: Screen, quality: Quality) -> AbstractContextManager[Sink]:
    if task.output.format == "gif":
        from duallyflat.pipeline.gifs import gif

        return gif(task.file, quality)
    return movies.segment(task.file.with_stem(f"segment-{number:04}"), quality, screen.transparent)


def _finish(task: Task, quality: Quality, sound: movies.Sound | None) -> None:
    if segments := sorted(task.scratch.glob("segment-*")):
        movies.join(segments, task.file, quality.fps, sound)
    for segment in segments:
        segment.unlink()


def _save_still(pixels: Pixels, screen: Screen, path: Path) -> None:
    Image.fromarray(pixels).convert("RGBA" if screen.transparent else "RGB").save(path)
