"""Cuts a film into segments that any process can render, and names each by all that it depends on."""

import hashlib
import json
import platform
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cairo

from duallyflat.diagrams.core.table_paths import table_paths
from duallyflat.diagrams.core.themes import Look
from duallyflat.diagrams.sources import UserTopic, heading
from duallyflat.pipeline.dependencies import cache, program, record
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.dependencies.fingerprints import Snapshot
from duallyflat.pipeline.dependencies.tracing import Tracer
from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.manim_backend.projector import Projector
from duallyflat.pipeline.media import encoders, mux
from duallyflat.pipeline.media.mux import Cut
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.spec.tasks import Task, Tell
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.pipeline.writers import surveys
from duallyflat.scenes import scripts
from duallyflat.scenes.engine.film import Film
from duallyflat.scenes.engine.outlines import outlines
from duallyflat.scenes.engine.timeline import Take, takes


class Segment(NamedTuple):
    takes: list[Take]
    frames: int
    moving: int  # how many of those are painted


def cut(film: Film, fps: float, beats: range) -> Iterator[Segment]:
    """Each lasts a few seconds, about from one key frame to the next, and never crosses a beat."""
    longest = encoders.KEY_INTERVAL if fps > 30 else encoders.KEY_INTERVAL // 2
    for beat in beats:
        total = _frames(takes(film.shots, fps, beat))
        count = -(-total // longest)
        for first, stop in pairwise(total * number // max(count, 1) for number in range(count + 1)):
            found = takes(film.shots, fps, beat, first, stop)
            yield Segment(
                found, stop - first, _frames([take for take in found if film.shots[take.shot].changes])
            )


def name_of(segment: Segment, film: Film, common: str) -> str:
    """`common` stands for what all segments depend on."""
    recipes = [(film.recipe(take.shot), take.frames, take.total) for take in segment.takes]
    return short_digest(repr([common, recipes]))


def sample_of(segment: Segment, film: Film) -> str:
    """A digest of what is drawn part way through each shot.

    The user's code can alter ours as it runs, which no recipe shows, so the cache goes by this too.
    """
    drawn = hashlib.sha256()
    for layer in (layer for take in segment.takes for layer in film.layers(take.shot, 0.4)):
        for points, *pen in outlines(layer.shape):
            drawn.update(json.dumps([*pen, layer.opacity]).encode() + points.tobytes())
    return drawn.hexdigest()[:40]


def _frames(found: list[Take]) -> int:
    return sum(len(take.frames) for take in found)


class _UserStore:
    """The cache, for segments of a user's topic, which depend on all that their code has read.

    So it is for those of a translated topic, and the phrases that it has asked for.

    What it read while the film was planned is part of each name. What it read later, such as a file for one
    step of a sweep, is noted beside the segment, and must be unchanged.
    """

    def __init__(self, task: Task) -> None:
        self._tracer, self._folder = Tracer.running, task.output.folder
        self._note = task.scratch / f"note-{task.share}"
        self._early = self._tracer.uses().lookups
        # A script's words are in the shots, so an edit to it need not change every segment.
        declared = [digest(path) for path in task.output.inputs if path.suffix != ".toml"]
        early = sorted(pair for pair in self._early.items() if pair[0].kind != "phrases")
        read = [(Path(each.path).name, each.pattern, answer) for each, answer in early]
        self._prefix = short_digest([declared, read, _translations(task)])

    def fetch(self, name: str, target: Path) -> bool:
        if not cache.fetch(f"{self._prefix}{name}.note", self._note):
            return False
        content, stored = json.loads(self._note.read_bytes())
        late = {each.within(self._folder): answer for each, answer in record.lookups_from(stored).items()}
        return self._tracer.repeats(late) and cache.fetch(content, target)

    def keep(self, name: str, source: Path) -> None:
        lookups, content = self._tracer.uses().lookups, digest(source)
        late = {each.relative_to(self._folder): lookups[each] for each in lookups.keys() - self._early.keys()}
        self._note.write_text(json.dumps([content, record.lookups_as_data(late)]))
        cache.keep(content, source)
        cache.keep(f"{self._prefix}{name}.note", self._note)


def write(task: Task, options: VideoOptions, stage: Stage, tell: Tell) -> bool:
    """Each process claims the most expensive segment left. The last to end joins them, and returns True."""
    film, quality = stage.scene.film(), stage.quality
    segments = list(cut(film, float(quality.fps), options.chosen(film.beats)))
    common = _common(task, options, stage, film)
    is_users = isinstance(film.topic, UserTopic) or bool(film.topic.edits.overlay)
    if not film.topic.edits.translates:  # or else each process must learn all the phrases that it asks for
        film.slots = surveys.shared_slots(task, film, common, is_cached=not is_users)
    names = [name_of(segment, film, common) for segment in segments]
    files = [task.file.with_stem(name) for name in names]
    store = _UserStore(task) if is_users or _translations(task) else cache
    total, projector = sum(segment.frames for segment in segments), Projector(stage, film)
    for segment, file in sorted(zip(segments, files, strict=True), key=lambda pair: -pair[0].moving):
        if not task.claim(file.stem):
            continue
        draft = file.with_stem(f"{file.stem}-draft")
        key = (sample_of(segment, film) if task.output.code_files else "") + file.name
        if not store.fetch(key, draft):
            with encoders.segment(draft, quality, options.transparent) as stage.sink:
                projector.play(segment.takes)
            if not program.was_saved_since(task.started, *table_paths(stage.scene.params).values()):
                store.keep(key, draft)
        draft.rename(file)
        tell(segment.frames * files.count(file) / total)
    if not (all(file.exists() for file in files) and task.claim("join")):
        return False
    mux.join([Cut(file) for file in files], task.file, quality.fps)
    cache.trim()
    return True


def _translations(task: Task) -> dict[str, str]:
    """Those that have been used so far, and any that the script has for this chapter alone."""
    book = task.output.edits.phrasebook
    return book.changes | dict(book.own) if book else {}


def _common(task: Task, options: VideoOptions, stage: Stage, film: Film) -> str:
    """What every segment depends on. A script is left out, as all that it says is in the shots."""
    scene, snapshot, font = stage.scene, Snapshot(), film.style.face.file
    edits = replace(film.topic.edits, caption="", phrasebook=None, shared=False)
    left_out = f"{program.name_of(Path(scripts.__file__).resolve().parent)}/"
    facts = [
        {name: found for name, found in snapshot.code().items() if not name.startswith(left_out)},
        [snapshot.versions, cairo.cairo_version(), platform.machine()],
        [
            heading(type(film.topic)).name,
            scene.params,
            [digest(path) for path in table_paths(scene.params).values()],
            # An overlay is the user's code, which the store goes by.
            repr(replace(edits, overlay=getattr(edits.overlay, "__name__", None))),
            Look(scene.theme, tuple(scene.colours.items())).palette(),
        ],
        [digest(font) if font else scene.font, repr(stage.quality), options.transparent],
        [scene.camera.frame_width, scene.camera.frame_height],
    ]
    # What is not plain data, such as a potential given as a function, counts as new at every render.
    return json.dumps(facts, sort_keys=True, default=lambda value: task.started)
