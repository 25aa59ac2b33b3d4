"""Makes the movie of a film from pieces, with whichever other processes are at work on it."""

import json
import platform
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cairo

from duallyflat.diagrams.catalog import topic_names
from duallyflat.diagrams.themes import Look
from duallyflat.pipeline import cache, movies
from duallyflat.pipeline.digests import digest
from duallyflat.pipeline.encoders import segment
from duallyflat.pipeline.fingerprints import Present
from duallyflat.pipeline.manim_adapter import Stage
from duallyflat.pipeline.movies import Cut
from duallyflat.pipeline.pieces import cut, name_of, sample_of
from duallyflat.pipeline.scope import PACKAGE
from duallyflat.pipeline.screen import Quality, Screen
from duallyflat.pipeline.tasks import Task


def write(
    task: Task, screen: Screen, quality: Quality, stage: Stage, advance: Callable[[float], None]
) -> None:
    """Each process takes the dearest piece that none has claimed, and the last to finish joins them."""
    film = stage.scene.film()
    pieces = list(cut(film, float(quality.fps), screen.chosen(film.beats)))
    common = _common(task, screen, quality, stage.scene, film.style.face.file)
    names = [name_of(piece, film, common) for piece in pieces]
    files = [task.file.with_stem(name) for name in names]
    total = sum(piece.frames for piece in pieces)
    for piece, file in sorted(zip(pieces, files, strict=True), key=lambda pair: -pair[0].moving):
        if not task.claim(file.stem):
            continue
        draft = file.with_stem(f"{file.stem}-draft")
        key = (sample_of(piece, film) if task.output.source.file else "") + file.name
        if not cache.fetch(key, draft):
            with segment(draft, quality, screen.transparent) as stage.sink:
                stage.scene.play_takes(film, piece.takes)
            if _code_is_older(task.started):
                cache.keep(key, draft)
        draft.rename(file)
        advance(piece.frames * files.count(file) / total)
    if all(file.exists() for file in files) and task.claim("join"):
        movies.join([Cut(file) for file in files], task.file, quality.fps)
        cache.trim()


def _common(task: Task, screen: Screen, quality: Quality, scene: Any, font: Path | None) -> str:
    """What every piece depends on. A script is left out, as all that it says is in the shots."""
    scripts = {f"scenes/{name.replace('-', '_')}.py" for name in topic_names()}
    camera, present = scene.camera, Present()
    facts = [
        {name: found for name, found in present.code().items() if name not in scripts},
        [present.versions, cairo.cairo_version(), platform.machine()],
        [scene.topic_name, scene.params, Look(scene.theme, tuple(scene.colours.items())).palette()],
        [digest(font) if font else scene.font, repr(quality), screen.transparent],
        [camera.frame_width, camera.frame_height],
    ]
    # What is not plain data, such as a potential given as a function, counts as new at every render.
    return json.dumps(facts, sort_keys=True, default=lambda value: task.started)


def _code_is_older(moment: float) -> bool:
    """Code that was saved during the render may not be the code that ran."""
    return not any(moment - 0.1 < path.stat().st_mtime < time.time() + 1 for path in PACKAGE.rglob("*.py"))
