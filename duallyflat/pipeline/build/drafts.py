"""A gallery that fills in while it is built: the order of the work, and drafts of its page."""

import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

from duallyflat.pipeline.build.omissions import lacked
from duallyflat.pipeline.build.plan import Item, Plan
from duallyflat.pipeline.config.exhibits import parts_of
from duallyflat.pipeline.spec.outputs import GalleryOutput, Output
from duallyflat.pipeline.spec.tasks import Task
from duallyflat.pipeline.workers.multipart import Runner
from duallyflat.pipeline.workers.progress import say

_PATIENCE = 2  # seconds; a shorter build writes its page once
_SHARE, _LONGEST = 0.1, 5  # of the time that drafts may take, unless they would be more seconds apart


def turns(page: Item | None) -> dict[str, int]:
    """The previews of the figures, then the figures, and then the videos in the manifest's order."""
    found: dict[str, int] = {}
    exhibits = page.output.options.exhibits if page else {}
    for place, (name, files) in enumerate(exhibits.items()):
        found |= {each.name: 2 + place if "video" in each.extras else 1 for each in files}
        found |= {each.name: 2 + place if "video" in each.extras else 0 for _, each in parts_of(name, files)}
    return found | ({page.output.name: 2 + len(exhibits)} if page else {})


def stale_page(plan: Plan) -> Item | None:
    return next((item for item in plan.having("stale") if isinstance(item.output, GalleryOutput)), None)


class Drafts:
    """What is still to come is in a draft's recipe, so a build that is stopped leaves the page stale.

    They are written in this process, since every worker is busy. A page runs none of the user's code.
    """

    def __init__(self, plan: Plan, page: Item, runner: Runner, place: Callable[[Item, Path], None]) -> None:
        self._plan, self._page, self._runner, self._place = plan, page, runner, place
        self._due, self._is_announced = time.monotonic() + _PATIENCE, False
        self._last: Output | None = None

    def update(self) -> None:
        if (start := time.monotonic()) < self._due:
            return
        whole = self._page.output
        coming = tuple(item.output.name for item in self._plan.having("stale") if item is not self._page)
        options = whole.options._replace(
            coming=coming, missing=lacked(self._plan, whole, self._runner.failed)
        )
        draft = replace(whole, options=options, part_files=self._runner.files_so_far(whole))
        if coming and self._page.status == "stale" and draft != self._last:
            self._last = draft
            self._write(draft)
        self._due = start + min(max((time.monotonic() - start) / _SHARE, 1), _LONGEST)

    def _write(self, draft: Output) -> None:
        from duallyflat.pipeline.gallery import page

        item = Item(draft, [], "stale")
        with tempfile.TemporaryDirectory(dir=self._runner.pool.scratch) as scratch:
            task = Task(draft, Path(scratch), 0, time.time(), force=False)
            try:
                with chdir(draft.folder):  # as in a worker, since a parameter may name a file
                    page.write(task, draft.options)
            except Exception:
                return  # the page itself will meet the same fault, and report it
            self._place(item, task.file)
        if not (item.error or self._is_announced):
            self._is_announced = True
            address = (self._plan.folder / draft.name).resolve().as_uri()
            say(f"open the gallery now, and it fills in: {address}")
