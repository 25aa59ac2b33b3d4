"""Decides what a build has to do, and why. It imports nothing heavy and writes nothing."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from duallyflat.errors import unknown
from duallyflat.pipeline import record
from duallyflat.pipeline.files import check_folder
from duallyflat.pipeline.fingerprints import ABSENT, Present, digest
from duallyflat.pipeline.manifest import Manifest
from duallyflat.pipeline.outputs import Output

NOT_OURS = "a file that no build wrote is in the way; move it, or replace it with --force"
_MANY_BYTES = 50_000_000


@dataclass
class Item:
    output: Output
    reasons: list[str]  # why it is or was stale
    status: Literal["fresh", "stale", "built", "failed"]
    error: str | None = None

    def fail(self, error: str) -> None:
        self.status, self.error = "failed", error


@dataclass
class Plan:
    folder: Path
    record: record.Record
    present: Present
    items: list[Item]
    orphans: list[str]  # files of ours that the manifest no longer names
    pruned: list[str]

    def having(self, status: str) -> list[Item]:
        return [item for item in self.items if item.status == status]

    def is_foreign(self, name: str) -> bool:
        path = self.folder / name
        return os.path.lexists(path) and (name not in self.record or path.is_symlink())


def make_plan(manifest: Manifest, only: Iterable[str], *, force: bool) -> Plan:
    folder = manifest.output
    check_folder(folder)
    entries = record.load(folder, force=force)
    named = {output.name for output in manifest.outputs}
    orphans = [name for name in sorted(entries) if name not in named and (folder / name).exists()]
    plan = Plan(folder, entries, Present(), [], orphans, [])

    chosen = _chosen(manifest.outputs, list(only))
    digests = _digests([folder / output.name for output in chosen])
    for output, found in zip(chosen, digests, strict=True):
        if plan.is_foreign(output.name):
            reasons = [NOT_OURS] if not force else []
        elif output.name not in entries:
            reasons = ["never built"]
        else:
            entry = entries[output.name]
            reasons = plan.present.changes(output, entry.fingerprint)
            if found != entry.digest:
                reasons.append("the file is missing" if found == ABSENT else "the file was altered")
        reasons = reasons or ["forced"] * force
        plan.items.append(Item(output, reasons, "stale" if reasons else "fresh"))
    return plan


def _chosen(outputs: list[Output], patterns: list[str]) -> list[Output]:
    def matches(output: Output, pattern: str) -> bool:
        return any(name == pattern or fnmatchcase(name, pattern) for name in (output.asset, output.name))

    for pattern in patterns:
        if not any(matches(output, pattern) for output in outputs):
            raise unknown("asset", pattern, list(dict.fromkeys(output.asset for output in outputs)))
    return [output for output in outputs if not patterns or any(matches(output, each) for each in patterns)]


def _digests(paths: list[Path]) -> list[str]:
    if sum(path.stat().st_size for path in paths if path.exists()) < _MANY_BYTES:
        return list(map(digest, paths))
    from concurrent.futures import ThreadPoolExecutor  # worth its import only for many videos

    with ThreadPoolExecutor() as threads:
        return list(threads.map(digest, paths))
