"""Decides what a build has to do, and why. It imports nothing heavy and writes nothing."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from duallyflat.errors import BadInput, unknown
from duallyflat.pipeline.build.shards import Shard
from duallyflat.pipeline.build.targets import check_not_among
from duallyflat.pipeline.config.manifest import FILE_NAME, Manifest, files_named_beside
from duallyflat.pipeline.dependencies import record
from duallyflat.pipeline.dependencies.digests import ABSENT, digest
from duallyflat.pipeline.dependencies.fingerprints import NO_DEPENDENCIES, Dependencies, Snapshot
from duallyflat.pipeline.dependencies.record import Record
from duallyflat.pipeline.spec.extras import lacking
from duallyflat.pipeline.spec.files import check_folder, split_name
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.portable import located, portable

NOT_OURS = "a file that no build wrote is in the way; move it, or replace it with --force"
_FIXED_IN_GALLERY = ("topic", "params", "venue", "width", "theme", "title")
_MANY_BYTES = 50_000_000


class BuildOptions(NamedTuple):
    """What the command line asks of a build."""

    only: tuple[str, ...] = ()
    shard: Shard | None = None
    force: bool = False
    prune: bool = False
    jobs: int | None = None
    scheduler: str | None = None


@dataclass
class Item:
    output: Output
    reasons: list[str]  # why it is or was stale
    status: Literal["fresh", "stale", "built", "failed"]
    error: str | None = None
    uses: Dependencies = NO_DEPENDENCIES  # if this build ran it, even if it failed

    def fail(self, error: str) -> None:
        self.status, self.error = "failed", error


@dataclass
class Plan:
    options: BuildOptions
    folder: Path
    record: Record
    shard_records: dict[Path, Record]  # by file; they are merged into `record`
    snapshot: Snapshot
    manifest: str  # its path from the folder
    orphans: list[str] = field(default_factory=list)  # recorded files that no manifest names any more
    items: list[Item] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)  # files that other shards are to replace
    pruned: list[str] = field(default_factory=list)
    backups: list[Path] = field(default_factory=list)  # of files that held the user's work

    @property
    def is_idle(self) -> bool:
        """Whether there is nothing to render, to prune or to record."""
        may_record = (self.options.prune and self.record) or self.options.shard or self.shard_records
        return not (self.having("stale") or may_record or self.unclaimed())

    def having(self, status: str) -> list[Item]:
        return [item for item in self.items if item.status == status]

    def other_manifests(self, name: str) -> list[str]:
        """The other manifests that have built this file, and still exist."""
        others = set(self.record[name].manifests if name in self.record else ()) - {self.manifest}
        return [each for each in others if Path(located(each, self.folder.resolve())).exists()]

    def manifests_of(self, name: str) -> tuple[str, ...]:
        return self.manifest, *self.other_manifests(name)

    def unclaimed(self) -> list[str]:
        """Fresh files that the record does not yet give as this manifest's."""
        fresh = (item.output.name for item in self.having("fresh"))
        return [name for name in fresh if self.manifest not in self.record[name].manifests]

    def is_foreign(self, name: str) -> bool:
        path = self.folder / name
        return os.path.lexists(path) and (name not in self.record or path.is_symlink())


def checked_scheduler(address: str) -> str:
    if not address.strip():
        raise BadInput("--scheduler: the address is empty; give one such as tcp://host:8786")
    if remedy := lacking("cluster"):
        raise BadInput(remedy)
    return address.strip()


def check_gallery(gallery: Manifest, *, must_exist: bool, force: bool) -> None:
    """The manifest may just be elsewhere, and then the gallery must neither replace nor prune its outputs."""
    recipes = {output.name: output.recipe() for output in gallery.outputs}
    records = [
        record.load(gallery.output, force=force),
        *record.load_shards(gallery.output, force=force).values(),
    ]
    if must_exist and not any(records):
        raise BadInput(f"there is no {FILE_NAME} here to check; give its path")
    for name, entry in (pair for each in records for pair in each.items()):
        then, now = entry.fingerprint.recipe, recipes.get(name)
        is_other = now is None or any(then.get(key) != now.get(key) for key in _FIXED_IN_GALLERY)
        if is_other and (gallery.output / name).exists():
            raise BadInput(
                f"there is no {FILE_NAME} here, but {gallery.output / name} was built from a manifest;"
                " give its path, or for the gallery of every topic give another folder with -o"
            )


def make_plan(manifest: Manifest, options: BuildOptions) -> Plan:
    folder, force, snapshot = manifest.output, options.force, Snapshot(force=options.force)
    check_folder(folder)
    shard_records = record.load_shards(folder, force=force)
    entries = _reconciled(manifest, [record.load(folder, force=force), *shard_records.values()], snapshot)
    plan = Plan(options, folder, entries, shard_records, snapshot, portable(manifest.path, folder.resolve()))
    orphans = _orphans(plan, manifest)
    chosen = _chosen(manifest.outputs, orphans, options.only)
    plan.orphans = [name for name in orphans if _matches(name, options.only)]

    share = options.shard.share(chosen) if options.shard else {output.name for output in chosen}
    digests = _digests([folder / output.name for output in chosen])
    for output, found in zip(chosen, digests, strict=True):
        check_not_among(folder / output.name, output.inputs)
        if plan.is_foreign(output.name):
            reasons = [NOT_OURS] if not force else []
        elif output.name not in entries:
            reasons = ["it is new"]
        else:
            entry = entries[output.name]
            reasons = snapshot.changes(output, entry.fingerprint)
            if found != entry.digest:
                reasons.append("the file was removed" if found == ABSENT else "the file was altered")
        if output.name in share:
            reasons = reasons or ["--force was given"] * force
            plan.items.append(Item(output, reasons, "stale" if reasons else "fresh"))
        elif found != ABSENT and NOT_OURS not in reasons:
            # A fresh file in a shard's record is the work of a shard that ran here before this one.
            is_forced = force and not any(output.name in each for each in shard_records.values())
            plan.superseded += [output.name] if reasons or is_forced else []
    return plan


def _orphans(plan: Plan, manifest: Manifest) -> list[str]:
    unnamed = sorted(plan.record.keys() - {output.name for output in manifest.outputs})
    found = [name for name in unnamed if (plan.folder / name).exists() and not plan.other_manifests(name)]
    if all(plan.record[name].manifests for name in found):
        return found
    # Format 1 of the record does not say whose a file is, so the other manifests are read.
    theirs = files_named_beside(manifest)
    return [name for name in found if name not in theirs]


def _reconciled(manifest: Manifest, records: list[record.Record], snapshot: Snapshot) -> record.Record:
    """For each file, the entry that fits it best. Each was once true, so none can hide a change."""
    outputs = {output.name: output for output in manifest.outputs}
    entries: record.Record = {}
    for name in dict.fromkeys(name for each in records for name in each):
        rivals = [each[name] for each in records if name in each]
        if any(rival != rivals[0] for rival in rivals[1:]):
            found, output = digest(manifest.output / name), outputs.get(name)
            rivals.sort(key=lambda rival: len(snapshot.changes(output, rival.fingerprint)) if output else 0)
            rivals.sort(key=lambda rival: rival.digest != found)
        entries[name] = rivals[0]
    return entries


def _chosen(outputs: list[Output], orphans: list[str], patterns: Sequence[str]) -> list[Output]:
    for pattern in patterns:
        if not any(_matches(name, [pattern]) for name in (*orphans, *(output.name for output in outputs))):
            raise unknown("asset", pattern, list(dict.fromkeys(output.asset for output in outputs)))
    return [output for output in outputs if _matches(output.name, patterns)]


def _matches(file: str, patterns: Sequence[str]) -> bool:
    """By its own name or its asset's. With no patterns, every file matches."""
    names = (file, split_name(file)[0])
    return not patterns or any(name == each or fnmatchcase(name, each) for name in names for each in patterns)


def _digests(paths: list[Path]) -> list[str]:
    if sum(path.stat().st_size for path in paths if path.exists()) < _MANY_BYTES:
        return list(map(digest, paths))
    from concurrent.futures import ThreadPoolExecutor  # worth its import only for many videos

    with ThreadPoolExecutor() as threads:
        return list(threads.map(digest, paths))
