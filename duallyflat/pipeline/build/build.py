"""Carries out a plan: renders what is stale, and puts it in the output folder without losing anything."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from filelock import lock_descriptor

from duallyflat.errors import BadInput, blame
from duallyflat.pipeline.build.drafts import Drafts, stale_page, turns
from duallyflat.pipeline.build.omissions import revise_gallery
from duallyflat.pipeline.build.plan import NOT_OURS, BuildOptions, Item, Plan, make_plan
from duallyflat.pipeline.build.summary import summarised
from duallyflat.pipeline.build.targets import back_up, without_target
from duallyflat.pipeline.config.manifest import Manifest
from duallyflat.pipeline.dependencies import record
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.dependencies.fingerprints import Snapshot
from duallyflat.pipeline.spec.extras import lacking
from duallyflat.pipeline.spec.files import DRAFTS, atomically
from duallyflat.pipeline.spec.outputs import VideoOutput
from duallyflat.pipeline.workers import makers, part_cache, pool
from duallyflat.pipeline.workers.multipart import Runner
from duallyflat.pipeline.workers.pool import Pool
from duallyflat.pipeline.workers.progress import say


def check_stale(plan: Plan) -> None:
    """What is fresh or cached was valid when it was built, so this completes the check of the manifest."""
    checked = set()
    for output in (item.output for item in plan.having("stale")):
        with blame(output.description):
            makers.check(output)
            for key, part in output.parts.items():
                if part.asset not in checked:
                    checked.add(part.asset)
                    if part_cache.find(part, plan.snapshot):
                        continue
                    with blame(key.rpartition(".")[0] or "title"):
                        makers.check(part)


def build(manifest: Manifest, options: BuildOptions, ready: Pool | None = None) -> Plan:
    """Unless there are workers `ready`, it starts its own."""
    with _locked(manifest.output), nullcontext(ready) if ready else pool.started(options.jobs) as workers:
        # Another build may have finished while this one waited.
        plan = make_plan(manifest, options)
        for draft in plan.folder.glob(DRAFTS):
            draft.unlink()  # left by a build that was killed outright
        for item in plan.having("stale"):
            if error := (NOT_OURS if NOT_OURS in item.reasons else lacking(*item.output.extras)):
                item.fail(error)
        if plan.having("stale"):  # the summary is still some time away
            for error in {item.error for item in plan.having("failed")} - {NOT_OURS}:
                say(f"some files will not be built: {error}")
        unclaimed = plan.unclaimed()
        for name in unclaimed:
            plan.record[name] = plan.record[name]._replace(manifests=plan.manifests_of(name))
        if options.shard or plan.shard_records or unclaimed:
            _save(plan, plan.record)
        for name in plan.superseded:
            # When the shards' folders are copied together, this old file could replace the new one.
            _back_up(plan, name)
            (plan.folder / name).unlink(missing_ok=True)
            plan.pruned.append(name)
        rounds: list[list[Item]] = []
        failed_parts: set[str] = set()
        while (stale := plan.having("stale")) and _names(stale) not in map(_names, rounds):
            rounds.append(stale)
            failed_parts |= _render(plan, workers, options.force)
            _mark_readers_stale(plan, [item for item in stale if item.status == "built"])
        revise_gallery(plan, failed_parts, lambda: _render(plan, workers, force=False))
        if options.prune:
            _prune(plan, {output.name for output in manifest.outputs})
    return plan


def _names(items: list[Item]) -> list[str]:
    return [item.output.name for item in items]


def _mark_readers_stale(plan: Plan, built: list[Item]) -> None:
    """One asset's code may read another's output, or search the folder that it has just appeared in."""
    folder, plan.snapshot = plan.folder.resolve(), Snapshot(force=plan.options.force)
    new = {str(folder / name) for name in _names(built)}
    for item in plan.items if new else ():
        entry, home = plan.record.get(item.output.name), item.output.folder
        if item.status == "failed":
            seen = item.uses.lookups
        else:
            assert entry
            seen = {lookup.within(home): answer for lookup, answer in entry.fingerprint.lookups.items()}
        reasons = [
            f"it uses {lookup.relative_to(home)}, which was built since"
            for lookup, answer in seen.items()
            if (folder.is_relative_to(lookup.path) if lookup.kind == "listings" else lookup.path in new)
            and lookup.answer() != answer
        ]
        if reasons:
            item.status, item.error, item.reasons = "stale", None, reasons


def _back_up(plan: Plan, name: str, *harmless: str) -> None:
    recorded = [plan.record[name].digest] if name in plan.record else []
    if backup := back_up(plan.folder / name, *recorded, *harmless):
        plan.backups.append(backup)


def _save(plan: Plan, entries: record.Record) -> None:
    """A shard writes a record of its own files alone. Any other build merges those records into its own."""
    saved = {}
    if plan.options.shard:
        entries = {name: entries[name] for name in _names(plan.items) if name in entries}
        if entries:
            saved = {record.save(plan.folder, entries, is_shard=True): entries}
    else:
        record.save(plan.folder, entries)
    for path, shard in list(plan.shard_records.items()):
        if path not in saved and (not plan.options.shard or shard.keys() <= entries.keys()):
            path.unlink(missing_ok=True)
            del plan.shard_records[path]
    plan.shard_records |= saved


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """A lock on the folder itself leaves no file behind, and ends with the process however that ends."""
    folder.mkdir(parents=True, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        if not lock_descriptor(handle, blocking=False):
            say(f"waiting for another build in {folder}")
            lock_descriptor(handle)
        yield
    finally:
        os.close(handle)


def _render(plan: Plan, workers: Pool, force: bool) -> set[str]:
    """Gives the names of the parts that failed."""
    items, options = {item.output.name: item for item in plan.having("stale")}, plan.options
    finished: list[tuple[Item, Path]] = []
    page = stale_page(plan)
    runner = Runner(workers, options.scheduler, force, snapshot=plan.snapshot, turns=turns(page))
    drafts = page and Drafts(plan, page, runner, lambda item, file: _place(plan, [(item, file)]))
    with runner.making([item.output for item in items.values()]) as rounds:
        try:
            due = 0.0
            for results in rounds:
                for output, made, uses in results:
                    item = items[output.name]
                    item.uses = uses
                    if isinstance(made, Exception):
                        item.fail(str(made))
                    else:
                        finished.append((item, made))
                # Saving a large record for every file would take longer than making the files.
                if finished and (start := time.monotonic()) >= due:
                    _commit(plan, finished)
                    due = start + min(10 * (time.monotonic() - start), 10)
                if drafts:
                    drafts.update()
        finally:
            _commit(plan, finished)
    # Two runs of a user's scene may differ in timing, so all files that are cut from it take the new one.
    for item in plan.having("fresh"):
        runs = (part for part in VideoOutput.among(item.output.parts.values()) if part.options.outlined)
        if again := [part.source.name for part in runs if part.name in runner.rendered]:
            item.status, item.reasons = "stale", [f"{again[0]} was rendered again"]
    return runner.failed


def _commit(plan: Plan, finished: list[tuple[Item, Path]]) -> None:
    _place(plan, finished)
    for item, file in finished:
        file.unlink(missing_ok=True)
        if item.status == "stale":
            item.status = "built"
            say(f"built {plan.folder / item.output.name}: {summarised(item.reasons)}")
    finished.clear()


def _place(plan: Plan, finished: list[tuple[Item, Path]]) -> None:
    """Record the files and then rename them into place: a stop between the two only leaves them stale."""
    entries: record.Record = {}
    try:
        with ExitStack() as renames:
            for item, file in finished:
                name = item.output.name
                try:
                    uses = without_target(item.uses, plan.folder / name)
                except BadInput as error:
                    item.fail(str(error))
                    continue
                if (plan.folder / name).is_dir() or (plan.is_foreign(name) and not plan.options.force):
                    item.fail(NOT_OURS)
                    continue
                shutil.copyfile(file, renames.enter_context(atomically(plan.folder / name)))
                fingerprint = plan.snapshot.fingerprint(item.output, uses)
                entries[name] = record.RecordEntry(digest(file), fingerprint, plan.manifests_of(name))
            for name, entry in entries.items():
                _back_up(plan, name, entry.digest)
            if entries:
                _save(plan, plan.record | entries)
                plan.record |= entries
    except OSError as error:
        for item, _ in finished:
            item.fail(f"cannot write in {plan.folder}: {error.strerror}")


def _prune(plan: Plan, named: set[str]) -> None:
    """A file that was edited since we wrote it, or that another manifest built, is removed only by force."""
    for name in list(plan.orphans):
        path, (recorded, _, manifests) = plan.folder / name, plan.record[name]
        is_ours = (plan.manifest in manifests or not manifests) and digest(path) == recorded
        if not path.is_dir() and (plan.options.force or is_ours):
            path.unlink()
            plan.orphans.remove(name)
            plan.pruned.append(name)
    kept = {
        name: entry for name, entry in plan.record.items() if name in named or (plan.folder / name).exists()
    }
    for name in kept.keys() - named:
        if others := plan.other_manifests(name):  # it is left for the last of them to prune
            kept[name] = kept[name]._replace(manifests=tuple(sorted(others)))
    if kept != plan.record:
        _save(plan, kept)
