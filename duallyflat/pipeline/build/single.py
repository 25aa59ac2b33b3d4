"""Makes what a `figure`, `video`, `data` or `script` command asks for."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Literal

from duallyflat.errors import BadInput
from duallyflat.pipeline.build.targets import back_up, check_not_among, without_target
from duallyflat.pipeline.config import readers
from duallyflat.pipeline.config.entries import outputs_of, script_output
from duallyflat.pipeline.config.matching import Use, match_in_command
from duallyflat.pipeline.config.scripts import tell_untranslated
from duallyflat.pipeline.config.settings import Settings, layered, read_arguments
from duallyflat.pipeline.config.toml_files import TypedText
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.dependencies.fingerprints import Dependencies
from duallyflat.pipeline.spec.extras import lacking
from duallyflat.pipeline.spec.files import atomically, format_of, split_name
from duallyflat.pipeline.spec.outputs import (
    DATA_FORMATS,
    FORMATS,
    PAPER_FORMATS,
    STILL_FORMATS,
    SUBTITLE_FORMATS,
    VECTOR_FORMATS,
    DataOutput,
    Output,
)
from duallyflat.pipeline.workers import makers

# What each command writes. The first is its default.
_FORMATS = {"figure": PAPER_FORMATS + DATA_FORMATS, "video": FORMATS["scene"], "data": DATA_FORMATS}


def make(
    command: str,
    source: str,
    target: Path | None,
    settings: Settings,
    processes: int | None = None,
    *,
    force: bool = False,
) -> list[Path]:
    """`source` is a topic, or a file and a name in it. Returns the files that were written."""
    # What is in a file shows only when it runs, so a worker takes a topic for a scene or a figure too.
    needs_topic = settings.panels or settings.each or (target and split_name(target.name)[1] in DATA_FORMATS)
    key, name = _named(source, "scene" if command == "video" else "topic" if needs_topic else "figure")
    target = target or Path(f"{name}.{'png' if settings.sheet else _FORMATS[command][0]}")
    targets = {format_of(target, _FORMATS[command]): target}
    if settings.speech_rate and not settings.voice:
        raise BadInput("--speech-rate is the pace of a voice; name one with --voice")
    if settings.subtitles:
        targets = {format: target.with_suffix(f".{format}") for format in SUBTITLE_FORMATS} | targets
    usual = Settings(formats=list(targets), still=_still(settings, targets) if command == "video" else None)
    settings = layered(usual, read_arguments({key: source}), settings)
    if settings.figure and settings.params:
        settings.params = {key: TypedText(value) for key, value in settings.params.items()}
    match_in_command(Use(name, settings))
    outputs = outputs_of(split_name(target.name)[0], settings, Path.cwd(), name)

    # A link is written through, and kept.
    places = {format: path.resolve() for format, path in targets.items()}
    for output in outputs:
        check_not_among(targets[output.format], output.inputs)
    if not outputs[0].code_files and command != "video":  # quicker than starting a worker
        from duallyflat.pipeline.writers import figure_files

        makers.check(outputs[0])
        with _replacing(target.resolve()) as draft:
            figure_files.write(outputs[0], draft)
        tell_untranslated(outputs[0].edits.untranslated)
    else:
        _by_workers(outputs, places, processes, force)
    return list(targets.values())


def _still(settings: Settings, formats: Collection[str]) -> Literal["last", "all"] | None:
    """What a picture of a scene shows, unless `still` says."""
    for key in ("width", "without", "outlines"):
        if getattr(settings, key) and not any(format in VECTOR_FORMATS for format in formats):
            raise BadInput(f"{key}: of a scene's files, only a pdf or an svg takes it")
    if settings.sheet or not any(format in STILL_FORMATS for format in formats):
        return None
    return "all" if settings.beats and "pdf" in formats else "last"


def video_of(source: object, target: Path | None, settings: Settings) -> list[Path]:
    """`source` may also be the topic or the scene itself."""
    if isinstance(source, str) and not callable(settings.overlay):
        return make("video", source, target, settings)
    if remedy := lacking("video"):
        raise BadInput(remedy)
    from duallyflat.pipeline.build.shipping import shipped

    with ExitStack() as files:
        named = source if isinstance(source, str) else files.enter_context(shipped(source))
        if callable(settings.overlay):
            overlay = files.enter_context(shipped(settings.overlay))
            settings = layered(settings, read_arguments({"overlay": overlay}))
        return make("video", named, target, settings)


def text_of(source: str, format: str, settings: Settings) -> str:
    """A topic's data in a format. The user's code runs in a worker, so what it prints is kept apart."""
    topic = read_arguments({"topic": source}).source
    output = DataOutput(
        topic.name,
        format,
        topic,
        settings.params or {},
        None,
        Path.cwd(),
        edits=settings.edits,
        each=settings.each or (),
    )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, output.name)
        if output.code_files:
            with _made_by_workers([output], None, False) as results:
                for _, made, _ in results:
                    shutil.copyfile(made, file)
        else:
            from duallyflat.pipeline.writers import figure_files

            figure_files.write(output, file)
        return file.read_text("utf-8")


def write_script(
    source: str, arguments: dict[str, object], manifest_path: Path | None, target: Path | None
) -> Path:
    """`source` is a lecture or an asset of the manifest, a topic, or a file and a scene."""
    from duallyflat.pipeline.config import manifest

    path = manifest.located(manifest_path or Path(manifest.FILE_NAME))
    is_listed = not any(arguments.values()) and (manifest_path or path.exists())
    output = manifest.script_of(path, source) if is_listed else None
    if output is None:
        key, name = _named(source, "scene")
        output = script_output(name, [(name, read_arguments({key: source} | arguments))], Path.cwd())
    target = target or Path(f"{output.asset}.toml")
    format_of(target, ["toml"])
    if os.path.lexists(target):
        raise BadInput(f"{target} is already here; edit it, or give another name with -o")
    _by_workers([output], {"toml": target}, None, False)
    return target


def _named(source: str, own_kind: str) -> tuple[str, str]:
    """The key that a manifest would give the source under, and its name."""
    if readers.names_a_file(source):
        return own_kind, source.rpartition(":")[2].strip()
    return "topic", readers.topic(source, Path.cwd()).name


def _by_workers(outputs: list[Output], targets: dict[str, Path], processes: int | None, force: bool) -> None:
    with _made_by_workers(outputs, processes, force) as results, ExitStack() as renames:
        for output, made, uses in results:
            without_target(uses, targets[output.format])
            shutil.copyfile(made, renames.enter_context(_replacing(targets[output.format])))


@contextmanager
def _made_by_workers(
    outputs: list[Output], processes: int | None, force: bool
) -> Iterator[Iterator[tuple[Output, Path, Dependencies]]]:
    """The parameters are not checked first, as the workers find any fault in them just as soon."""
    from duallyflat.pipeline.workers import pool
    from duallyflat.pipeline.workers.local import Results
    from duallyflat.pipeline.workers.multipart import Runner

    def successes(results: Results) -> Iterator[tuple[Output, Path, Dependencies]]:
        for output, made, uses in chain.from_iterable(results):
            if isinstance(made, Exception):
                raise made
            yield output, made, uses

    if remedy := lacking(*{extra for output in outputs for extra in output.extras}):
        raise BadInput(remedy)
    with (
        pool.started(processes) as workers,
        Runner(workers, force=force, rerun=True).making(outputs) as results,
    ):
        yield successes(results)


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    """With no record here, the cache remembers what we last wrote. Anything else is the user's work."""
    with atomically(target) as draft:
        yield draft
        new = digest(draft)
        back_up(target, cache.recall("written", target), new)
    cache.note("written", target, new)
