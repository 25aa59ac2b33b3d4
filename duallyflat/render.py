"""The command line. Commands import what they need, so that those with little to do are quick."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from duallyflat.diagrams.core.themes import FONTS, THEMES
from duallyflat.errors import BadInput
from duallyflat.figures.venues import VENUES
from duallyflat.pipeline.spec.outputs import DATA_FORMATS, FORMATS, PAPER_FORMATS
from duallyflat.pipeline.spec.tasks import Failure
from duallyflat.pipeline.spec.video_options import QUALITIES


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BadInput as error:
            raise _Refusal(str(error)) from None
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as `head` has had enough
        except (Failure, OSError) as error:
            raise click.ClickException(str(error)) from None


def _settings(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, object]:
    settings: dict[str, object] = {}
    for setting in given:
        # The shell takes straight quotes away, but not those that a word processor has curled.
        bare = setting[1:-1] if setting[:1] in "“‘„«" and setting[-1:] in "”’“»" else setting
        key, equals, value = (part.strip() for part in bare.partition("="))
        if not equals:
            raise BadInput(f"-s {setting[:60]!r} has no value; write KEY=VALUE, as in -s p=0,1")
        if settings.setdefault(key, value) != value:
            raise BadInput(f"{key} is set twice, to different values")
    return settings


def _wrote(*paths: Path) -> None:
    click.echo(f"wrote {', '.join(map(str, paths))}", err=True)


def _output(meaning: str) -> Callable[[Any], Any]:
    return click.option("-o", "--output", type=click.Path(path_type=Path), help=meaning)


def _flag(name: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(name, is_flag=True, help=meaning)


def _theme(default: str) -> Callable[[Any], Any]:
    return click.option("--theme", help=f"{' or '.join(THEMES)}.  [default: {default}]")


_SIZES = ", ".join(f"{letter} {size.height}p{size.fps}" for letter, size in QUALITIES.items())
_quality = click.option("-q", "--quality", metavar="|".join(QUALITIES), help=f"{_SIZES}.  [default: h]")
_set = click.option(
    "-s", "--set", "params", multiple=True, metavar="KEY=VALUE", callback=_settings, help="Set a parameter."
)
_jobs = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: one for each core]"
)
_font = click.option("--font", help=f"{', '.join(FONTS)}, or a .ttf or .otf file.")
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="duallyflat")
def main() -> None:
    """Exact information geometry as lecture videos and paper figures."""
    # Our matrices are small and our processes many, so threads in the linear algebra only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@main.command("list")
@click.argument("topic", required=False)
@_json
def list_topics(topic: str | None, as_json: bool) -> None:
    """List the topics, or one topic's parameters."""
    from duallyflat.pipeline.writers import listing

    data, lines = listing.one_topic(topic) if topic else listing.all_topics()
    click.echo(json.dumps(data, indent=2) if as_json else "\n".join(lines))


@main.command()
@click.argument("topic")
@_set
@click.option("--venue", help=f"{', '.join(VENUES)}.  [default: icml]")
@click.option("--width", help="column, full, or a length such as 8.5cm.  [default: column]")
@_theme("light")
@_font
@click.option("--panels", metavar="N,M", multiple=True, help="Only these panels, counting from 1.")
@click.option("--without", metavar="WHAT", multiple=True, help="Leave out footer, titles, or a mark by name.")
@_flag("--letters", "Letter the panels (a), (b) and so on.")
@_flag("--outlines", "Draw text as outlines, with no fonts.")
@_flag("--usetex", "Set text with the LaTeX on this machine.")
@_output("A .pdf, .svg, .png, .tex, .csv or .json file.  [default: TOPIC.pdf]")
def figure(topic: str, output: Path | None, **options: object) -> None:
    """Draw a figure at a venue's printed size.

    TOPIC is a topic, or file.py:function for a function that returns a matplotlib Figure.
    """
    from duallyflat.pipeline.build import single

    (written,) = single.make(topic, "figure", output, PAPER_FORMATS + DATA_FORMATS, options)
    _wrote(written)
    if written.suffix.lower() == ".tex" and not (picture := written.with_suffix(".pdf")).exists():
        click.echo(f"it includes {picture}; make that with the same command and -o {picture}", err=True)


@main.command()
@click.argument("topic")
@_set
@_quality
@click.option("--size", metavar="WxH", help="Pixels, in place of the quality's.")
@click.option("--fps", metavar="RATE", help="Frames a second, in place of the quality's.")
@_theme("dark")
@_font
@_flag("--transparent", "No background; for .mov, .webm and .png.")
@click.option("--still", metavar="BEAT", help="For .png, the beat whose end it shows.  [default: last]")
@click.option("--beats", metavar="N[-M]", help="Only this beat or these, counting from 1.")
@_flag("--sheet", "A .png contact sheet: the start, middle and end of each beat.")
@_flag("--subtitles", "Also write .srt and .vtt files beside the video.")
@click.option("--voice", help="Narrate with this Piper voice, such as en_US-ljspeech-medium.")
@click.option("--recordings", metavar="FOLDER", help="Narrate with your own files, such as TOPIC-1.wav.")
@click.option("--script", metavar="FILE", help="Your own captions and speech; see `duallyflat script`.")
@_flag("--force", "Take nothing from the cache.")
@_jobs
@_output("An .mp4, .mov, .webm, .gif, .png, .srt or .vtt file.  [default: TOPIC.mp4]")
def video(topic: str, output: Path | None, jobs: int | None, force: bool, **options: object) -> None:
    """Render a scene as a video, a still or a contact sheet.

    TOPIC is a topic, or file.py:SceneClass for any Manim scene.
    """
    from duallyflat.pipeline.build import single

    _wrote(*single.make(topic, "scene", output, FORMATS["scene"], options, jobs, force=force))


@main.command()
@click.argument("name")
@_set
@click.option("--manifest", type=click.Path(path_type=Path), help="[default: duallyflat.toml]")
@_output("A new .toml file.  [default: NAME.toml]")
def script(name: str, params: dict[str, object], manifest: Path | None, output: Path | None) -> None:
    """Write captions and speech to a file, to edit or translate.

    NAME is a lecture or an asset of the manifest, a topic, or file.py:SceneClass.
    """
    from duallyflat.pipeline.build import single

    written = single.write_script(name, params, manifest, output)
    click.echo(
        f"wrote {written}; edit it, and name it under `script` in the manifest or with --script", err=True
    )


@main.command()
@click.argument("topic")
@_set
@_output("A .json or .csv file.  [default: JSON on standard output]")
def data(topic: str, params: dict[str, object], output: Path | None) -> None:
    """Print a topic's numbers and curves."""
    from duallyflat.pipeline.build import single
    from duallyflat.pipeline.writers.data import as_json

    if output:
        single.make(topic, "figure", output, DATA_FORMATS, {"params": params})
    else:
        click.echo(as_json(topic, params), nl=False)


@main.command()
@click.argument("topic", required=False)
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8316, or a free one]")
@_flag("--no-browser", "Only print the address.")
def explore(topic: str | None, port: int | None, no_browser: bool) -> None:
    """Drag a topic's points in the browser, and take away the figure."""
    import webbrowser
    from threading import Thread

    from duallyflat.diagrams.core.catalog import topic_named
    from duallyflat.explorer.server import listening

    place = f"#{topic_named(topic)}" if topic else ""
    with suppress(KeyboardInterrupt), listening(port) as server:
        click.echo(f"Exploring at {server.address}{place} until Ctrl-C.", err=True)
        if not no_browser:
            # A browser in the terminal would not return, and must be served meanwhile.
            Thread(target=webbrowser.open, args=[server.address + place], daemon=True).start()
        server.serve_forever()


@main.command()
def init() -> None:
    """Write a starter manifest, duallyflat.toml."""
    from duallyflat.pipeline.config import manifest
    from duallyflat.pipeline.spec import files

    if os.path.lexists(manifest.FILE_NAME):
        raise BadInput(f"{manifest.FILE_NAME} is already here; edit it, or move it away")
    with files.atomically(Path(manifest.FILE_NAME)) as draft:
        draft.write_text(manifest.STARTER, encoding="utf-8")
    click.echo(f"wrote {manifest.FILE_NAME}; now run: duallyflat build", err=True)


@main.command("build")
@click.argument("path", metavar="[MANIFEST]", required=False, type=click.Path(path_type=Path))
@_output("The folder to fill, in place of the manifest's.")
@_jobs
@_quality
@click.option(
    "--only", multiple=True, metavar="GLOB", help="Only the assets or files that match, as in '*.pdf'."
)
@_flag("--force", "Rebuild everything, and replace files that no build wrote.")
@_flag("--prune", "Remove outputs that the manifest no longer names.")
@_flag("--dry-run", "Say what would be rebuilt and why.")
@_flag("--check", "The same, and exit with 1 if anything would be.")
@_flag("--watch", "Build again whenever something changes, until Ctrl-C.")
@click.option("--shard", metavar="I/N", help="Only the I-th of N even shares, for a CI matrix.")
@click.option("--scheduler", metavar="ADDRESS", help="Render on the Dask cluster at this address.")
@_json
def build_assets(
    path: Path | None,
    output: Path | None,
    jobs: int | None,
    quality: str | None,
    only: tuple[str, ...],
    force: bool,
    prune: bool,
    dry_run: bool,
    check: bool,
    watch: bool,
    shard: str | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Build what is stale in a manifest.

    With no manifest, it builds the gallery of every topic.
    """
    from duallyflat.pipeline.build import summary
    from duallyflat.pipeline.build.plan import BuildOptions, Plan, check_gallery, checked_scheduler, make_plan
    from duallyflat.pipeline.build.shards import checked_shard
    from duallyflat.pipeline.config import manifest

    renders = not (dry_run or check)
    if watch and not renders:
        raise BadInput("--watch builds, so it cannot go with --check or --dry-run")
    part = None if shard is None else checked_shard(shard)
    request = BuildOptions(
        only, part, force, prune, jobs, None if scheduler is None else checked_scheduler(scheduler)
    )
    overrides: dict[str, object] = {"quality": quality} if quality else {}
    is_gallery = not (path or os.path.lexists(manifest.FILE_NAME))
    file = manifest.located(path or Path(manifest.FILE_NAME))

    def read() -> manifest.Manifest:
        wanted = manifest.gallery(overrides) if is_gallery else manifest.read(file, overrides)
        return wanted._replace(output=output or wanted.output)

    if is_gallery:
        check_gallery(read(), must_exist=check, force=force)
        click.echo(f"There is no {manifest.FILE_NAME} here, so this is the gallery of every topic.", err=True)

    def build_once(wanted: manifest.Manifest) -> Plan:
        nonlocal request
        plan = make_plan(wanted, request)
        if plan.having("stale") or (prune and plan.record) or plan.parts or part or plan.unclaimed():
            from duallyflat.pipeline.build import build
            from duallyflat.pipeline.workers import progress

            build.check_stale(plan)
            if renders:
                plan = build.build(wanted, request, progress.for_stderr())
        request = request._replace(force=False)  # a watch forces only its first build
        report = summary.lines(plan, request, rendered=renders)
        click.echo(json.dumps(summary.as_data(plan), indent=2) if as_json else "\n".join(report))
        return plan

    if watch:
        from duallyflat.pipeline.build.watching import Watcher

        with suppress(KeyboardInterrupt):
            Watcher(file, read, build_once, lambda line: click.echo(line, err=True)).run()
    elif (plan := build_once(read())).having("failed") or (check and plan.having("stale")):
        raise SystemExit(1)
