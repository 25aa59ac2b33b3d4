"""Makes the one file that a `figure`, `video` or `data` command asks for."""

import shutil
import tomllib
from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from pathlib import Path

from duallyflat.diagrams.catalog import topic_named
from duallyflat.errors import BadInput
from duallyflat.figures.venues import Paper
from duallyflat.pipeline import progress
from duallyflat.pipeline.assets import outputs_of, read_settings
from duallyflat.pipeline.checks import check, missing_extra
from duallyflat.pipeline.files import atomically, format_of
from duallyflat.pipeline.outputs import Output
from duallyflat.pipeline.screen import Screen


def make(
    source: str,
    own_kind: str,
    target: Path | None,
    formats: Collection[str],
    options: dict[str, object],
    processes: int | None = None,
) -> Path:
    """`source` is a topic, or a file and a name of `own_kind`. The first format is the default."""
    is_own = ":" in source or source.endswith(".py")
    name = source.rpartition(":")[2] if is_own else topic_named(source)
    usual = "png" if options.get("sheet") or options.get("still") else next(iter(formats))
    target = target or Path(f"{name}.{usual}")
    kind = format_of(target, formats)
    given = {key: value for key, value in options.items() if value is not None}
    if own_kind == "scene" and kind == "png" and not given.get("sheet"):
        given.setdefault("still", "last")
    settings = read_settings({own_kind if is_own else "topic": source, "formats": kind} | given, Path.cwd())
    if own_kind == "figure" and is_own:
        settings["params"] = {key: _typed(value) for key, value in settings["params"].items()}
    (output,) = outputs_of(target.stem, settings, Path.cwd())
    check(output)

    # A link is written through, and kept.
    if is_own or isinstance(output.settings, Screen):
        _by_workers(output, target.resolve(), processes)
    else:
        _in_this_process(output, target.resolve())
    return target


def _in_this_process(output: Output, target: Path) -> None:
    from duallyflat.pipeline.figure_files import write_topic

    paper = output.settings if isinstance(output.settings, Paper) else Paper()
    with atomically(target) as draft:
        write_topic(output.source.name, output.params, paper, output.format, draft, output.asset)


def _by_workers(output: Output, target: Path, processes: int | None) -> None:
    from duallyflat.pipeline.runner import Runner

    if missing := missing_extra(output):
        raise BadInput(missing)
    with progress.for_stderr() as bars, Runner([output], processes, bars) as runner:
        for _, result in chain.from_iterable(runner.results()):
            if isinstance(result, Exception):
                raise result
            with atomically(target) as draft:
                shutil.copyfile(result.file, draft)


def _typed(text: str) -> object:
    """A value for the user's function, as a manifest would give it: 3, [1, 2], true, or else text."""
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(f"value = {text}")["value"]
    return text
