"""A scene's outline: its title, its message, and its beats with their frames and words, as JSON."""

import inspect
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from duallyflat.diagrams.core.markup import from_user
from duallyflat.errors import BadInput
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures.chapters import TimedBeat, as_json
from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.scenes.engine.film import Film
from duallyflat.scenes.engine.pacing import spans_of
from duallyflat.scenes.engine.timeline import takes


def of_film(stage: Stage, options: VideoOptions) -> str:
    film, fps = stage.scene.film(), stage.quality.fps
    beats, start = [], 0
    for index in options.chosen(film.beats):
        count = motion = 0
        for take in takes(film.shots, float(fps), index):
            count += len(take.frames)
            motion = count - 1 if film.shots[take.shot].changes else motion
        spans = spans_of(film.shots, index, since=film.captioned(index))
        beat = _scripted(film, index, range(start, start + count), fps)
        beats.append(beat._replace(motion=motion, spans=spans))
        start += count
    return as_json(film.title, film.message, film.beats, beats, stage.quality)


def of_scene(stage: Stage, options: VideoOptions, rests: Sequence[int]) -> str:
    """The scene must have run. Its sections' names are the captions, and its docstring is the message.

    `rests` are the numbers of the beats whose true ends follow the last beat in the clip, one frame each.
    """
    fps, subcaptions = stage.quality.fps, stage.subcaptions()
    scene: Any = type(stage.scene)
    if not stage.beats:
        raise BadInput(f"all of {scene.__name__} is skipped, so it has no beats")
    captions = dict(options.wording.captions) if options.wording else {}
    if max(captions, default=0) > len(stage.beats):
        raise BadInput(
            f"there is a caption for beat {max(captions)}, but the scene has {len(stage.beats)} beats"
        )
    film = scene.film() if hasattr(scene, "topic_name") else None
    scripted = {f"beat {index + 1}": index for index in range(len(film.script))} if film else {}
    chosen, beats = options.chosen(len(stage.beats)), []
    origin = stage.beats[chosen[0]].start
    for index in chosen:
        whole, name = stage.beats[index], stage.section_names[index]
        frames = range(whole.start - origin, whole.stop - origin)
        if film and name in scripted:
            beats.append(_scripted(film, scripted[name], frames, fps)._replace(number=index + 1))
            continue
        first, last = float(whole.start / fps), float(whole.stop / fps)
        own = [
            (a - first, min(b, last) - first, text) for a, b, text in subcaptions if first <= a + 1e-7 < last
        ]
        usual = from_user(" ".join(text for _, _, text in own) or name)
        caption = captions.get(index + 1, usual)
        kept = tuple(own) if caption == usual else ()  # a script's caption replaces the subcaptions
        beats.append(TimedBeat(index + 1, frames, caption, unicode(caption), 0, caption, kept))
    places = {number: place for place, number in enumerate(rests, beats[-1].frames.stop)}
    beats = [
        beat._replace(rest=places.get(beat.number), motion=stage.motions[beat.number - 1]) for beat in beats
    ]
    return as_json(*_headings(scene, film, options), len(stage.beats), beats, stage.quality)


def _scripted(film: Film, index: int, frames: range, fps: Fraction) -> TimedBeat:
    template, (start, _) = film.script[index].caption, film.beat_times()[index]
    caption = film.caption(index)
    lead = round((film.captioned(index) - start) * fps)
    beat = TimedBeat(index + 1, frames, caption, film.speech(index), lead, template)
    return beat._replace(formulas=film.printed_formulas(index), notes=film.notes(index))


def _headings(scene: Any, film: Film | None, options: VideoOptions) -> tuple[str, str]:
    if film:
        return film.title, film.message
    title, message = (options.wording.title, options.wording.message) if options.wording else (None, None)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|_", " ", scene.__name__)
    summary = inspect.cleandoc(scene.__doc__ or "").partition("\n\n")[0]
    return title or spaced, from_user(summary) if message is None else message
