"""Keeps a part in the cache with its fingerprint, so that it is judged as a file in the output folder is."""

import json
from pathlib import Path

from duallyflat.pipeline.dependencies import cache, record
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.dependencies.fingerprints import Dependencies, Fingerprint, Snapshot
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.portable import short_digest


def find(part: Output, snapshot: Snapshot) -> tuple[str, Dependencies] | None:
    """If the part was made from what there is now, its file's name in the cache and what it used."""
    if (note := cache.read(_note_name(part))) is None:
        return None
    content, packages, stored = json.loads(note)
    then = Fingerprint(**stored)._replace(lookups=record.lookups_from(stored["lookups"]))
    if snapshot.changes(part, then):
        return None
    lookups = {lookup.within(part.folder): answer for lookup, answer in then.lookups.items()}
    return content, Dependencies(lookups, set(then.code), set(packages))


def keep(part: Output, file: Path, uses: Dependencies, snapshot: Snapshot) -> None:
    content, fingerprint = digest(file), snapshot.fingerprint(part, uses)
    stored = fingerprint._asdict() | {"lookups": record.lookups_as_data(fingerprint.lookups)}
    cache.keep(content, file)
    cache.write(_note_name(part), json.dumps([content, sorted(uses.packages), stored]).encode())


def _note_name(part: Output) -> str:
    return f"{short_digest(part.recipe())}.{part.format}.{record.VERSION}.note"
