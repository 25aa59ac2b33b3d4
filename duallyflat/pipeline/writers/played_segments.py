"""Cuts a scene into segments as it plays, and names each by what it draws, so that none can be stale.

The first share of the task plays the scene, and leaves a reel for each segment that the cache lacks. The
other shares paint those meanwhile, and it joins them when it has nothing else to do.
"""

import json
import platform
import time
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import cairo

from duallyflat.errors import Failure
from duallyflat.pipeline.dependencies import cache, program
from duallyflat.pipeline.dependencies.fingerprints import Snapshot
from duallyflat.pipeline.manim_backend.drawings import Frame
from duallyflat.pipeline.manim_backend.painting import Painter
from duallyflat.pipeline.manim_backend.reels import Reel, frames_in
from duallyflat.pipeline.media import encoders
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.spec.tasks import DIVISIBLE, Task, Tell
from duallyflat.pipeline.spec.video_options import Quality

_SHORTEST = 0.35  # seconds; briefer animations share a segment, which saves key frames
_MOST_CHANGES = 120  # frames that differ from the one before, in a segment
_MOST_BYTES = 256 * 2**20  # in one reel, and in all those that wait
_POLL = 0.01  # seconds


class Cutter:
    """Each animation starts a segment, so an edit to one leaves the others as they were."""

    def __init__(self, task: Task, quality: Quality, transparent: bool, tell: Tell) -> None:
        self._task, self._fps, self._tell = task, quality.fps, tell
        settings, snapshot = [*quality[:2], str(quality.fps), transparent], Snapshot()
        libraries = [snapshot.versions, cairo.cairo_version(), platform.machine()]
        self._common = short_digest([snapshot.code(), libraries, settings, task.output.format])
        task.reels.mkdir()
        (task.reels / "settings").write_text(json.dumps(settings))
        self._files: list[Path] = []
        self._missed: set[Path] = set()  # those that the cache lacked
        self._waiting: dict[Path, int] = {}  # reels that may not have been painted yet, with their sizes
        self._reel: Reel | None = None
        self._frames = self._beat = self._animation = self._repeats = 0

    def add(self, frame: Frame, repeats: int, beat: int, animation: int, seconds: float) -> None:
        """`seconds` is the length of the animation. A lecture may cut the movie at any new `beat`."""
        is_long = max(seconds, self._frames / float(self._fps)) >= _SHORTEST
        if repeats > 1 and self._repeats == 1:  # a wait needs no key frame after the animation that it holds
            is_due = False
        else:
            is_due = (animation != self._animation and is_long) or self._is_full()
        if is_due or beat != self._beat:
            self._cut()
        self._reel = self._reel or Reel(self._task.reels / "recording")
        self._reel.add(frame, repeats)
        self._frames += repeats
        self._beat, self._animation, self._repeats = beat, animation, repeats

    def finish(self) -> list[Path]:
        """The segments in order, once all are there."""
        self._cut()
        (self._task.reels / "played").touch()
        assist(self._task)
        for file in self._files:
            while not file.exists():
                if self._task.failure.exists():
                    raise Failure("a process that was painting it failed")
                time.sleep(_POLL)
        if self._missed:
            cache.trim()
        return self._files

    def _is_full(self) -> bool:
        return bool(self._reel and (self._reel.changes >= _MOST_CHANGES or self._reel.size > _MOST_BYTES))

    def _cut(self) -> None:
        task, reel, self._reel, self._frames = self._task, self._reel, None, 0
        if reel is None:
            return
        file = task.file.with_stem(short_digest([self._common, reel.close()]))
        self._files.append(file)
        if file in self._missed or cache.fetch(file.name, file):
            return
        file.unlink(missing_ok=True)  # a damaged entry
        self._waiting[reel.path.rename(task.reels / f"{len(self._files):09}-{file.stem}.reel")] = reel.size
        self._missed.add(file)
        self._tell(DIVISIBLE)
        while sum(self._waiting.values()) > _MOST_BYTES:
            oldest = next(iter(self._waiting))
            del self._waiting[oldest]
            _paint(task, oldest)


def assist(task: Task) -> None:
    """Paints reels as they come, until the scene has ended and none is left."""
    while not task.failure.exists():
        is_played = (task.reels / "played").exists()
        if any(_paint(task, reel) for reel in sorted(task.reels.glob("*.reel"))):
            continue
        if is_played:
            return
        time.sleep(_POLL)


def _paint(task: Task, reel: Path) -> bool:
    """False if another process has claimed it."""
    file = task.file.with_stem(reel.stem.partition("-")[2])
    if not task.claim(file.stem):
        return False
    width, height, fps, transparent = json.loads((task.reels / "settings").read_text())
    painter, draft = Painter(), file.with_stem(f"{file.stem}-draft")
    with encoders.segment(draft, Quality(width, height, Fraction(fps)), transparent, alone=True) as sink:
        for frame, repeats in frames_in(reel):
            pixels, changed = painter.finished(frame, (width, height), transparent)
            sink(pixels, repeats, changed)
    reel.unlink()
    if _is_code_as_loaded(task.started):
        cache.keep(file.name, draft)
    draft.rename(file)
    return True


@lru_cache
def _is_code_as_loaded(started: float) -> bool:
    """Asked once, since all that paints and encodes is loaded by then."""
    return not program.was_saved_since(started)
