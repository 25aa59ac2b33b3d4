"""The Manim scene that plays a topic's script."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Generic, TypeVar, cast

from manim import Animation, ManimColor, Scene, config, tempconfig

from duallyflat.diagrams.core.edits import (
    NO_EDITS,
    Edits,
    read_caption,
    read_labels,
    read_limits,
    read_notation,
)
from duallyflat.diagrams.core.notation.substitution import Notation, notated
from duallyflat.diagrams.core.story import EVERY_BEAT, NewBeat, Story, read_story
from duallyflat.diagrams.core.themes import Look
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.editing import edited, editor_of
from duallyflat.diagrams.editing.symbols import check_apart, check_known
from duallyflat.diagrams.editing.wording import figure_texts
from duallyflat.diagrams.sources import TopicSource, heading, topic_from
from duallyflat.errors import BadInput, blame
from duallyflat.layout.fonts import typeface
from duallyflat.layout.style import VIDEO, Style
from duallyflat.layout.typeset import check_labels
from duallyflat.scenes.engine.canvas import Canvas
from duallyflat.scenes.engine.film import Film
from duallyflat.scenes.engine.overlays import with_overlay
from duallyflat.scenes.engine.pacing import retimed, with_lengths
from duallyflat.scenes.engine.page import Page, page_box
from duallyflat.scenes.engine.pictures import Pictures
from duallyflat.scenes.engine.schedule import schedule
from duallyflat.scenes.engine.telling import Extras, OwnBeat, Teller, own_beats
from duallyflat.scenes.engine.timeline import Take, posed, takes
from duallyflat.scenes.engine.wording import (
    beat_texts,
    notated_beat,
    notated_extras,
    script_texts,
    translated_beat,
)
from duallyflat.scenes.moves import Beat, Script, of_kinds

T = TypeVar("T", bound=Topic)


class DiagramScene(Scene, Generic[T]):
    """Subclass a topic's scene and set `params`, `theme`, `colours` or `font` to make it your own."""

    topic_name: ClassVar[str] = ""  # one of our topics
    topic: ClassVar[TopicSource] = None  # or your own: a function that returns a Plot, or a Topic subclass
    title: ClassVar[str] = ""  # by default, from the name of your topic
    message: ClassVar[str | None] = None  # under the opening title; by default, the topic's
    captions: ClassVar[dict[int, str]] = {}  # in place of the script's, by beat, counting from 1
    story: ClassVar[object] = EVERY_BEAT  # a list of the script's beats by number, and of new ones as tables
    story_captions: ClassVar[dict[int, str]] = {}  # as `captions`, but counting the beats of the story
    seconds: ClassVar[dict[int, float]] = {}  # the lengths of some beats of the story, counting from 1
    durations: ClassVar[dict[int, tuple[float, ...]]] = {}  # of their shots, as narration paces them
    params: ClassVar[dict[str, object]] = {}
    theme: ClassVar[str] = "dark"
    colours: ClassVar[dict[str, str]] = {}
    font: ClassVar[str | None] = None
    notation: ClassVar[object] = ()  # this and the next two are tables, as in a manifest
    labels: ClassVar[object] = ()
    limits: ClassVar[object] = ()
    overlay: ClassVar[Callable[..., object] | None] = None
    caption: ClassVar[str] = ""  # of its figure in a handout
    edits: ClassVar[Edits] = NO_EDITS  # those of an asset or a command, which win over the scene's own
    is_script_edited: ClassVar[bool] = False  # whether it takes its words from the edited picture

    @classmethod
    def topic_class(cls) -> type[Topic]:
        if not (cls.topic or cls.topic_name):
            raise BadInput(f"{cls.__name__} has no topic; set `topic` to your function or Topic subclass")
        own: dict[str, Any] = {"overlay": cls.overlay}
        readers = {"notation": read_notation, "labels": read_labels, "limits": read_limits}
        for key, read in (*readers.items(), ("caption", read_caption)):
            with blame(key):
                own[key] = read(getattr(cls, key))
        check_labels(edits := Edits(**own) | cls.edits)
        # The film checks their names, since it knows the poses.
        return edited(topic_from(cls.topic or cls.topic_name), replace(edits, shared=bool(edits)))

    @classmethod
    def pose(cls, topic: T) -> dict[str, float]:
        """The diagram's arguments as the scene opens. One that is left out starts at its default."""
        return {}

    @classmethod
    def script(cls, topic: T) -> Script:
        raise BadInput(f"{cls.__name__} needs a method `script`; or derive it from PlotScene or FigureScene")

    @classmethod
    def extras(cls, topic: T) -> Extras:
        return Extras()

    @classmethod
    def is_script_automatic(cls, topic: T) -> bool:
        """Whether its captions are put together from the picture, and so are translated by their phrases."""
        return False

    @classmethod
    def film(cls, params: dict[str, object] | None = None) -> Film:
        topic = cast(T, cls.topic_class()(cls.params if params is None else params))
        if notation := topic.edits.notation:
            check_apart(notation, texts := [*cls.texts(topic)])
            check_known(notation, chain(texts, figure_texts(topic.unedited)))
        notation = () if cls.is_script_edited else notation
        own, extras = cls._own_beats(topic, notation), notated_extras(cls.extras(topic), notation)
        if editor := editor_of(topic):
            editor.check(
                {name: value for (_, name), value in of_kinds(each.end, "pose").items()} for each in own
            )
        scripted = [each.beat for each in own]
        pictures = Pictures(topic, lambda moved: [each.ending for each in cls._own_beats(moved, notation)])
        teller = Teller(pictures, extras, posed(cls._pose(topic)))
        own = _captioned(teller.chosen(tuple(extras.beats), own) or own, cls.captions)
        with blame("story"):
            story = read_story(cls.story)
        beats = teller.joined(_captioned(teller.chosen(story, own), cls.story_captions))
        if topic.edits.translates:
            beats = cls._translated(topic, beats, scripted, (*extras.beats, *story))
        usual = heading(type(topic))
        # A title that comes with the script is the topic's. Any other is in the author's notation already.
        titled = next(base for base in cls.__mro__ if "title" in vars(base))
        title = notated(cls.title, notation if "script" in vars(titled) else ())
        title = topic.edits.translated(title, is_needed=False) or usual.title
        message = usual.message if cls.message is None else cls.message
        shots = retimed(with_lengths(schedule(beats, cls._pose(topic)), cls.seconds), cls.durations)
        film = Film(topic, title, message, shots, Page(config.frame_size, cls.style()), beats, pictures)
        if extras.beats or story != EVERY_BEAT:
            film.check_words()
        return film

    @classmethod
    def _translated(cls, topic: T, beats: list[Beat], scripted: list[Beat], story: Story) -> list[Beat]:
        """A script's own captions stay as they are, as do words taken from the edited picture."""
        final = {text for beat in scripted if cls.is_script_edited for text in beat_texts(beat)}
        final.update(cls.story_captions.values())
        written = {each.caption or "" for each in story if isinstance(each, NewBeat)} | {
            *cls.captions.values()
        }
        if not cls.is_script_automatic(topic):
            written.update(beat.caption for beat in scripted)
        return [translated_beat(beat, topic.edits, written, final) for beat in beats]

    @classmethod
    def texts(cls, topic: T) -> Iterator[str]:
        """All that the topic and its script say, before any edits."""
        yield heading(type(topic.unedited)).message
        yield from script_texts(topic.unedited, cls._own_beats(topic), cls.extras(topic))

    @classmethod
    def _pose(cls, topic: T) -> dict[str, float]:
        return {name: usual for name, usual in topic.poses().items() if usual is not None} | cls.pose(topic)

    @classmethod
    def _own_beats(cls, topic: T, notation: Notation = ()) -> list[OwnBeat]:
        """A subclass may have taken its beats, in any order, from the first script in its line of descent."""
        scripts = [vars(base)["script"] for base in cls.__mro__ if "script" in vars(base)][:-1]
        original = list(scripts[-1].__get__(None, cls)(topic)) if len(scripts) > 1 else []
        if not (script := list(cls.script(topic))):
            raise BadInput(f"the script of {cls.__name__} has no beats")
        script, original = ([notated_beat(beat, notation) for beat in each] for each in (script, original))
        beats, editor = own_beats(script, posed(cls._pose(topic)), original), editor_of(topic)
        return with_overlay(beats, editor.overlaid) if editor and editor.overlaid else beats

    @classmethod
    def style(cls) -> Style:
        return replace(VIDEO, face=typeface(cls.font, VIDEO.face))

    def construct(self) -> None:
        film = self.film()
        for beat in range(film.beats):
            self.next_section(f"beat {beat + 1}")
            self.play_takes(film, takes(film.shots, self.camera.frame_rate, beat))

    def play_takes(self, film: Film, wanted: Iterable[Take]) -> None:
        """Plays the takes. A frame is the same whatever was played before it."""
        canvas, fps = self.canvas, self.camera.frame_rate
        # Manim's cache cannot see what a shot draws, so it would replay stale clips.
        with tempconfig({"disable_caching": True}):
            for take in wanted:
                if film.shots[take.shot].changes:
                    self.play(_Playing(canvas, film, take, fps))
                else:
                    canvas.show_layers(film.layers(take.shot, 1))
                    # Manim rounds a wait down to whole frames, and an animation up.
                    self.wait((len(take.frames) + 0.5) / fps, frozen_frame=True)

    def show_moment(self, film: Film, seconds: float) -> None:
        self.canvas.show_layers(film.layers(*film.moment(seconds)))

    @cached_property
    def canvas(self) -> Canvas:
        palette = Look(self.theme, tuple(self.colours.items())).palette()
        camera: Any = self.camera
        camera.background_color = ManimColor(palette["background"])
        opaque = camera.background_opacity == 1
        canvas = Canvas(
            palette, page_box(config.frame_size), camera.frame_width, camera.frame_height, opaque=opaque
        )
        self.add(canvas)
        return canvas


def _captioned(beats: list[OwnBeat], captions: dict[int, str]) -> list[OwnBeat]:
    """A beat whose caption is replaced loses its speech."""
    beats = list(beats)
    for number, caption in captions.items():
        if not 1 <= number <= len(beats):
            raise BadInput(f"there is a caption for beat {number}, but the scene has {len(beats)} beats")
        if caption != (own := beats[number - 1]).beat.caption:
            beats[number - 1] = own._replace(beat=own.beat._replace(caption=caption, speech=None))
    return beats


class _Playing(Animation):
    """Shows each frame of a take. Unlike Manim's own animations, a shot's last frame is its end."""

    def __init__(self, canvas: Canvas, film: Film, take: Take, fps: float) -> None:
        super().__init__(canvas, run_time=max(1, len(take.frames) - 0.5) / fps)
        self._canvas, self._film, self._take, self._fps = canvas, film, take, fps

    def begin(self) -> None:
        """Nothing is blended, so no copy of the start is needed."""

    def update_mobjects(self, dt: float) -> None:
        """Nothing depends on elapsed time."""

    def interpolate(self, alpha: float) -> None:
        take = self._take
        frame = take.frames[min(round(alpha * self.run_time * self._fps), len(take.frames) - 1)]
        self._canvas.show_layers(self._film.layers(take.shot, take.progress(frame)))
