"""The command line. Commands import what they need, so that those with little to do are quick."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from duallyflat.errors import BadInput, Failure
from duallyflat.keyboard import key_and_value

if TYPE_CHECKING:
    from duallyflat.pipeline.workers.pool import Pool


class _Refusal(click.ClickException):
    exit_code = 2


_SETTINGS = "declared_settings"


class _Command(click.Command):
    """Its option `_SETTINGS` stands for those that `config.settings` declares, which is loaded on demand."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        if _SETTINGS in (names := [param.name for param in self.params]):
            from duallyflat.pipeline.config.settings import KEYS

            place = names.index(_SETTINGS)
            self.params[place : place + 1] = [
                click.Option(
                    [*key.short, f"--{name.replace('_', '-')}"],
                    help=key.help[self.name],
                    metavar=key.metavar,
                    is_flag=key.is_flag,
                    multiple=key.repeats,
                )
                for name, key in KEYS.items()
                if self.name in key.help
            ]
        return super().get_params(ctx)


class _Commands(click.Group):
    command_class = _Command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BadInput as error:
            raise _Refusal(str(error)) from None
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as `head` has had enough
        except (Failure, OSError) as error:
            raise click.ClickException(str(error)) from None


def _params(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, object]:
    params: dict[str, object] = {}
    for typed in given:
        if not (pair := key_and_value(typed)):
            raise BadInput(f"-s {typed[:60]!r} has no value; write KEY=VALUE, as in -s p=0,1")
        key, value = pair
        if params.setdefault(key, value) != value:
            raise BadInput(f"{key} is set twice, to different values")
    return params


def _wrote(*paths: Path) -> None:
    click.echo(f"wrote {', '.join(map(str, paths))}", err=True)


def _output(meaning: str) -> Callable[[Any], Any]:
    return click.option("-o", "--output", type=click.Path(path_type=Path), help=meaning)


def _flag(name: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(name, is_flag=True, help=meaning)


_settings = click.option("--settings", _SETTINGS)
_set = click.option(
    "-s", "--set", "params", multiple=True, metavar="KEY=VALUE", callback=_params, help="Set a parameter."
)
_jobs = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: one for each core]"
)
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
    """List the topics, or one topic's parameters.

    TOPIC is one of ours, or file.py:name for your own.
    """
    from duallyflat.pipeline.writers import listing

    if topic:
        from duallyflat.pipeline.build import single
        from duallyflat.pipeline.config.settings import Settings

        data, lines = listing.one_topic(json.loads(single.text_of(topic, "about", Settings())))
    else:
        data, lines = listing.all_topics()
    click.echo(json.dumps(data, indent=2) if as_json else "\n".join(lines))


@main.command()
@click.argument("topic")
@_set
@_settings
@_output("A .pdf, .svg, .png, .tex, .csv, .json or .values.tex file.  [default: TOPIC.pdf]")
def figure(topic: str, output: Path | None, **options: object) -> None:
    """Draw a figure at a venue's printed size.

    TOPIC is one of ours, or file.py:name for a function that returns a Plot or a matplotlib Figure, or for a
    Topic subclass.
    """
    from duallyflat.pipeline.build import single
    from duallyflat.pipeline.config.settings import read_arguments
    from duallyflat.pipeline.spec.files import split_name

    (written,) = single.make("figure", topic, output, read_arguments(options))
    _wrote(written)
    if split_name(written.name)[1] == "tex" and not (picture := written.with_suffix(".pdf")).exists():
        click.echo(f"it includes {picture}; make that with the same command and -o {picture}", err=True)


@main.command()
@click.argument("topic")
@_set
@_settings
@_flag("--force", "Take nothing from the cache.")
@_jobs
@_output("An .mp4, .mov, .webm, .gif, .png, .pdf, .svg, .srt or .vtt file.  [default: TOPIC.mp4]")
def video(topic: str, output: Path | None, jobs: int | None, force: bool, **options: object) -> None:
    """Render a scene as a video, a still or a contact sheet.

    TOPIC is one of ours, or file.py:name for a function that returns a Plot, a Topic subclass or any Manim
    scene.
    """
    from duallyflat.pipeline.build import single
    from duallyflat.pipeline.config.settings import read_arguments

    _wrote(*single.make("video", topic, output, read_arguments(options), jobs, force=force))


@main.command()
@click.argument("name")
@_set
@_settings
@click.option("--manifest", type=click.Path(path_type=Path), help="[default: duallyflat.toml]")
@_output("A new .toml file.  [default: NAME.toml]")
def script(name: str, manifest: Path | None, output: Path | None, **options: object) -> None:
    """Write captions, speech and phrases to a file, to edit or translate.

    NAME is a lecture or an asset of the manifest, a topic, or file.py:name for your own topic or scene.
    """
    from duallyflat.pipeline.build import single

    written = single.write_script(name, options, manifest, output)
    click.echo(
        f"wrote {written}; edit it, and name it under `script` in the manifest or with --script", err=True
    )


@main.command()
@click.argument("topic")
@_set
@_settings
@_output("A .json, .csv or .values.tex file.  [default: JSON on standard output]")
def data(topic: str, output: Path | None, **options: object) -> None:
    """Print a topic's numbers and curves.

    TOPIC is one of ours, or file.py:name for your own.
    """
    from duallyflat.pipeline.build import single
    from duallyflat.pipeline.config.settings import read_arguments

    if output:
        single.make("data", topic, output, read_arguments(options))
    else:
        click.echo(single.text_of(topic, "json", read_arguments(options)), nl=False)


@main.command()
@click.argument("topic", required=False)
@_set
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8316, or a free one]")
@_flag("--no-browser", "Only print the address.")
def explore(topic: str | None, params: dict[str, str], port: int | None, no_browser: bool) -> None:
    """Drag a topic's points in the browser, and take away the figure.

    TOPIC is one of ours, or file.py:name for your own, which is loaded again whenever you save it.
    The page can use a file of data only if -s names it.
    """
    import webbrowser
    from threading import Thread

    from duallyflat.explorer.queries import place_of
    from duallyflat.explorer.server import listening
    from duallyflat.pipeline.config import readers

    source = readers.topic(topic, Path.cwd()) if topic else None
    if params and not source:
        raise BadInput("-s needs a topic, as in: duallyflat explore alpha-mean -s members=outputs.csv")
    place, own = place_of(source.name, params) if source else "", source if source and source.file else None
    with suppress(KeyboardInterrupt), listening(port, own, (*params.values(),)) as server:
        click.echo(f"Exploring at {server.address}{place} until Ctrl-C.", err=True)
        if not no_browser:
            # A browser in the terminal would not return, and must be served meanwhile.
            Thread(target=webbrowser.open, args=[server.address + place], daemon=True).start()
        server.serve_forever()


@main.command()
def init() -> None:
    """Write a starter picture, pictures.py, and a manifest that builds it."""
    starter = Path(__file__).with_name("starter")
    texts = {
        name: (starter / f"{name}.txt").read_text("utf-8") for name in ("duallyflat.toml", "pictures.py")
    }
    for name in filter(os.path.lexists, texts):
        raise BadInput(f"{name} is already here; edit it, or move it away")
    for name, text in texts.items():
        with Path(name).open("x", encoding="utf-8") as file:
            file.write(text)
    click.echo(f"wrote {' and '.join(texts)}; now run: duallyflat build", err=True)


@main.command("build")
@click.argument("path", metavar="[MANIFEST]", required=False, type=click.Path(path_type=Path))
@_output("The folder to fill, in place of the manifest's.")
@_jobs
@_settings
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
    quality: str | None,
    dry_run: bool,
    check: bool,
    watch: bool,
    as_json: bool,
    **rest: Any,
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
    for name, checked in (("shard", checked_shard), ("scheduler", checked_scheduler)):
        rest[name] = None if rest[name] is None else checked(rest[name])
    options = BuildOptions(**rest)
    overrides: dict[str, object] = {"quality": quality} if quality else {}
    is_gallery = not (path or os.path.lexists(manifest.FILE_NAME))
    file = manifest.located(path or Path(manifest.FILE_NAME))

    def read() -> manifest.Manifest:
        wanted = manifest.gallery(overrides) if is_gallery else manifest.read(file, overrides)
        return wanted.into(output)

    if is_gallery:
        check_gallery(read(), must_exist=check, force=options.force)
        click.echo(f"There is no {manifest.FILE_NAME} here, so this is the gallery of every topic.", err=True)

    def build_once(wanted: manifest.Manifest, ready: "Pool | None" = None) -> Plan:
        nonlocal options
        plan = make_plan(wanted, options)
        if not plan.is_idle:
            from duallyflat.pipeline.build import build

            build.check_stale(plan)
            if renders:
                plan = build.build(wanted, options, ready)
        options = options._replace(force=False)  # a watch forces only its first build
        report = summary.lines(plan, rendered=renders)
        click.echo(json.dumps(summary.as_data(plan), indent=2) if as_json else "\n".join(report))
        return plan

    if watch:
        from duallyflat.pipeline.build.watching import Watcher
        from duallyflat.pipeline.workers import pool

        with suppress(KeyboardInterrupt), pool.started(options.jobs) as workers:
            Watcher(file, read, build_once, workers).run()
    elif (plan := build_once(read())).having("failed") or (check and plan.having("stale")):
        raise SystemExit(1)
