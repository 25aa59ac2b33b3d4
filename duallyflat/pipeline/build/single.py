"""Makes what a `figure`, `video`, `data` or `script` command asks for."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

from duallyflat.diagrams.core.catalog import topic_named
from duallyflat.errors import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.build.checks import check, missing_extra
from duallyflat.pipeline.build.targets import back_up, backed_up, check_not_among, without_target
from duallyflat.pipeline.config.entries import outputs_of, script_output
from duallyflat.pipeline.config.matching import Use, match_in_command
from duallyflat.pipeline.config.settings import read_settings
from duallyflat.pipeline.config.toml_files import typed_value
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.spec.files import atomically, format_of
from duallyflat.pipeline.spec.outputs import SUBTITLE_FORMATS, Output
from duallyflat.pipeline.workers import progress


def make(
    source: str,
    own_kind: str,
    target: Path | None,
    formats: Collection[str],
    options: dict[str, object],
    processes: int | None = None,
    *,
    force: bool = False,
) -> list[Path]:
    """`source` is a topic, or a file and a name of `own_kind`. The first format is the default."""
    key, name = _named(source, own_kind)
    usual = "png" if options.get("sheet") else next(iter(formats))
    target = target or Path(f"{name}.{usual}")
    targets = {format_of(target, formats): target}
    given = {key: value for key, value in options.items() if value is not None}
    if given.pop("subtitles", False):
        targets = {kind: target.with_suffix(f".{kind}") for kind in SUBTITLE_FORMATS} | targets
    if own_kind == "scene" and "png" in targets and not given.get("sheet"):
        given.setdefault("still", "last")
    settings = read_settings({key: source, "formats": list(targets)} | given, Path.cwd())
    if key == "figure":
        settings["params"] = {key: typed_value(value) for key, value in settings["params"].items()}
    match_in_command(Use(name, settings))
    outputs = outputs_of(target.stem, settings, Path.cwd(), name)

    # A link is written through, and kept.
    places = {kind: path.resolve() for kind, path in targets.items()}
    for output in outputs:
        check_not_among(targets[output.format], output.inputs)
    if key == "topic" and own_kind == "figure":
        check(outputs[0])
        _in_this_process(outputs[0], target.resolve())
    else:
        _by_workers(outputs, places, processes, force)
    return list(targets.values())


def write_script(
    source: str, params: dict[str, object], manifest_path: Path | None, target: Path | None
) -> Path:
    """`source` is a lecture or an asset of the manifest, a topic, or a file and a scene."""
    from duallyflat.pipeline.config import manifest

    path = manifest.located(manifest_path or Path(manifest.FILE_NAME))
    output = manifest.script_of(path, source) if not params and (manifest_path or path.exists()) else None
    if output is None:
        key, name = _named(source, "scene")
        output = script_output(
            name, [(name, read_settings({key: source, "params": params}, Path.cwd()))], Path.cwd()
        )
    target = target or Path(f"{output.asset}.toml")
    format_of(target, ["toml"])
    if os.path.lexists(target):
        raise BadInput(f"{target} is already here; edit it, or give another name with -o")
    _by_workers([output], {"toml": target}, None, False)
    return target


def _named(source: str, own_kind: str) -> tuple[str, str]:
    """The key that a manifest would give the source under, and its name."""
    if ":" in source or source.endswith(".py"):
        return own_kind, source.rpartition(":")[2]
    return "topic", topic_named(source)


def _in_this_process(output: Output, target: Path) -> None:
    from duallyflat.pipeline.writers.figure_files import write_topic

    paper = output.settings if isinstance(output.settings, FigureOptions) else FigureOptions()
    with _replacing(target) as draft:
        write_topic(output.source.name, output.params, paper, output.format, draft, output.asset)


def _by_workers(outputs: list[Output], targets: dict[str, Path], processes: int | None, force: bool) -> None:
    """The workers find any fault in the parameters, as checking first would only hold them up."""
    from duallyflat.pipeline.workers.multipart import MultipartRunner

    for missing in filter(None, map(missing_extra, outputs)):
        raise BadInput(missing)
    bars = progress.for_stderr()
    with (
        bars,
        MultipartRunner(outputs, processes, bars, force=force, rerun=True) as runner,
        ExitStack() as renames,
    ):
        for output, result in chain.from_iterable(runner.results()):
            if isinstance(result, Exception):
                raise result
            without_target(result.uses, targets[output.format])
            shutil.copyfile(result.file, renames.enter_context(_replacing(targets[output.format])))


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    """With no record here, the cache remembers what we last wrote. Anything else is the user's work."""
    with atomically(target) as draft:
        yield draft
        new = digest(draft)
        if backup := back_up(target, cache.recall("written", target), new):
            progress.Progress().say(backed_up(backup))
    cache.note("written", target, new)
