"""The Manim scene that plays a topic's script."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar, cast

from manim import Animation, ManimColor, Mobject, Scene, tempconfig

from duallyflat.diagrams.catalog import entry, load_topic
from duallyflat.diagrams.themes import Look
from duallyflat.diagrams.topic import Topic
from duallyflat.layout.style import VIDEO
from duallyflat.layout.typeset import typeface
from duallyflat.scenes.canvas import Canvas
from duallyflat.scenes.film import Film
from duallyflat.scenes.moves import Beat
from duallyflat.scenes.timeline import schedule

T = TypeVar("T", bound=Topic)


class DiagramScene(Scene, Generic[T]):
    """Subclass a topic's scene and set `params`, `theme`, `colours` or `font` to make it your own."""

    topic_name: ClassVar[str]
    title: ClassVar[str]
    params: ClassVar[dict[str, object]] = {}
    theme: ClassVar[str] = "dark"
    colours: ClassVar[dict[str, str]] = {}
    font: ClassVar[str | None] = None

    @classmethod
    def pose(cls, topic: T) -> dict[str, float]:
        """The diagram's arguments as the scene opens."""
        raise NotImplementedError

    @classmethod
    def script(cls, topic: T) -> Iterator[Beat]:
        raise NotImplementedError

    @classmethod
    def film(cls, params: dict[str, object] | None = None) -> Film:
        topic = cast(T, load_topic(cls.topic_name, cls.params if params is None else params))
        shots = schedule(list(cls.script(topic)), cls.pose(topic))
        style = replace(VIDEO, face=typeface(cls.font, VIDEO.face))
        return Film(topic, cls.title, entry(cls.topic_name).message, shots, style)

    def construct(self) -> None:
        self.play_film(self.film())

    def play_film(self, film: Film, beats: Collection[int] | None = None) -> None:
        """Play all beats or some; a frame is the same either way."""
        canvas = self.canvas
        fps = self.camera.frame_rate
        # Manim's cache cannot see what a shot draws, so it would replay stale clips.
        with tempconfig({"disable_caching": True}):
            for index, shot in enumerate(film.shots):
                count = shot.frames(fps)
                if count == 0 or (beats is not None and shot.beat not in beats):
                    continue
                if index == 0 or shot.beat != film.shots[index - 1].beat:
                    self.next_section(f"beat {shot.beat + 1}")
                if shot.changes:
                    self.play(
                        _Shot(canvas, count, fps, lambda at, i=index: canvas.show_layers(film.layers(i, at)))
                    )
                else:
                    canvas.show_layers(film.layers(index, 1))
                    # Manim rounds a wait down to whole frames, and an animation up.
                    self.wait((count + 0.5) / fps, frozen_frame=True)

    def show_moment(self, film: Film, seconds: float) -> None:
        self.canvas.show_layers(film.layers(*film.moment(seconds)))

    @cached_property
    def canvas(self) -> Canvas:
        palette = Look(self.theme, tuple(self.colours.items())).palette()
        camera: Any = self.camera
        camera.background_color = ManimColor(palette["background"])
        canvas = Canvas(
            palette, camera.frame_width, camera.frame_height, opaque=camera.background_opacity == 1
        )
        self.add(canvas)
        return canvas


class _Shot(Animation):
    """Calls `paint` for each of `count` frames, and, unlike Manim's own animations, ends on progress 1."""

    def __init__(self, canvas: Mobject, count: int, fps: float, paint: Callable[..., None]) -> None:
        super().__init__(canvas, run_time=max(1, count - 0.5) / fps)
        self._count, self._fps, self._paint = count, fps, paint

    def begin(self) -> None:
        """Nothing is blended, so no copy of the start is needed."""

    def update_mobjects(self, dt: float) -> None:
        """Nothing depends on elapsed time."""

    def interpolate(self, alpha: float) -> None:
        frame = min(round(alpha * self.run_time * self._fps) + 1, self._count)
        self._paint(frame / self._count)
