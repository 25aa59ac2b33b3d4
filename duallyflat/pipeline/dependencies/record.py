"""The build record: what each file in an output folder is, and what it was made from."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, get_args

from duallyflat.errors import BadInput
from duallyflat.pipeline.dependencies.fingerprints import Fingerprint
from duallyflat.pipeline.dependencies.lookups import Kind, Lookup
from duallyflat.pipeline.spec.files import RECORDS, atomically
from duallyflat.pipeline.spec.portable import short_digest

FILE_NAME = "duallyflat.record"
VERSION = 2
_SHARD_RECORDS = "duallyflat-*.record"
_BEFORE_PATTERN = "//"  # no path has this in it


class RecordEntry(NamedTuple):
    digest: str
    fingerprint: Fingerprint
    manifests: tuple[str, ...] = ()  # those that name the file, from its folder; format 1 did not say


Record = dict[str, RecordEntry]  # by file name


def load(folder: Path, *, force: bool) -> Record:
    """With `force`, a record that cannot be read counts as none."""
    return _load(folder / FILE_NAME, force)


def load_shards(folder: Path, *, force: bool) -> dict[Path, Record]:
    """The records that shards have left."""
    return {path: _load(path, force) for path in sorted(folder.glob(_SHARD_RECORDS))}


def names_in(folder: Path) -> set[str]:
    """The files in a folder that builds wrote."""
    names: set[str] = set()
    for path in folder.glob(RECORDS):
        with suppress(OSError):
            names |= _load(path, force=True).keys()
    return names


def lookups_as_data(lookups: dict[Lookup, str]) -> dict[str, dict[str, str]]:
    """A table for each kind of lookup."""
    tables: dict[str, dict[str, str]] = {"files": {}}
    for (kind, path, pattern), answer in lookups.items():
        tables.setdefault(kind, {})[path + (pattern and _BEFORE_PATTERN + pattern)] = answer
    return tables


def lookups_from(tables: dict[str, Any]) -> dict[Lookup, str]:
    return {
        Lookup(kind, *name.split(_BEFORE_PATTERN, 1)): answer
        for kind in get_args(Kind)
        for name, answer in tables.get(kind, {}).items()
    }


def _load(path: Path, force: bool) -> Record:
    if not path.exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        version = stored["version"]
        if version in (1, VERSION):  # format 2 only adds fields
            return {
                _file_name(name): _entry(entry, stored["shared"]) for name, entry in stored["outputs"].items()
            }
        cause = f"has format {version}, which needs a newer duallyflat; upgrade"
    except (ValueError, LookupError, TypeError, AttributeError):
        cause = "is damaged, perhaps by a merge; restore either side of it"
    if force:
        return {}
    raise BadInput(f"{path} {cause}, or build everything anew with --force")


def save(folder: Path, record: Record, *, is_shard: bool = False) -> Path:
    """A shard's is named by its contents, so that however folders are copied together, none is replaced."""
    text = _text(record)
    path = folder / (_SHARD_RECORDS.replace("*", short_digest(text)[:12]) if is_shard else FILE_NAME)
    with atomically(path) as draft:
        # A file name that is not UTF-8 becomes JSON's own escapes.
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
    return path


def _text(record: Record) -> str:
    shared: dict[str, dict[str, str]] = {}
    outputs = {}
    for name, (digest, fingerprint, manifests) in record.items():
        # Most outputs use the same modules and libraries, so each such table is written once.
        tables: dict[str, dict[str, str]] = {"libraries": fingerprint.libraries}
        for module, found in fingerprint.code.items():
            tables.setdefault(f"duallyflat/{module}".rpartition("/")[0], {})[module] = found
        named = {f"{title} {short_digest(table)[:12]}": table for title, table in tables.items()}
        shared |= named
        outputs[name] = {
            "digest": digest,
            "recipe": fingerprint.recipe,
            "manifests": sorted(manifests),
            "uses": sorted(named),
        } | lookups_as_data(fingerprint.lookups)
    lines = [
        f'{{"version": {VERSION},',
        '"outputs": {',
        _listed(outputs),
        "},",
        '"shared": {',
        _listed(shared),
        "}}",
    ]
    return "\n".join(lines) + "\n"


def _listed(tables: dict[str, Any]) -> str:
    """Sorted JSON with a line for each fact, so that a diff shows just what changed."""

    def text(value: object) -> str:
        return json.dumps(value, sort_keys=True, ensure_ascii=False)

    return ",\n".join(
        f" {text(name)}: {{\n"
        + ",\n".join(f"  {text(key)}: {text(table[key])}" for key in sorted(table))
        + "\n }"
        for name, table in sorted(tables.items())
    )


def _file_name(name: str) -> str:
    """A record comes from a repository, and pruning deletes what it names."""
    if "/" in name or name.startswith(".") or "\0" in name:
        raise ValueError(name)
    return name


def _entry(stored: dict[str, Any], shared: dict[str, dict[str, str]]) -> RecordEntry:
    code: dict[str, str] = {}
    libraries: dict[str, str] = {}
    for title in stored["uses"]:
        (libraries if title.startswith("libraries") else code).update(shared[title])
    fingerprint = Fingerprint(dict(stored["recipe"]), lookups_from(stored), code, libraries)
    return RecordEntry(stored["digest"], fingerprint, tuple(map(str, stored.get("manifests", ()))))
