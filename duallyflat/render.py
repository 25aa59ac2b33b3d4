"""The command line. Commands import what they need, so that `--help` and `list` start at once."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from duallyflat.diagrams.catalog import entries, entry
from duallyflat.diagrams.themes import THEMES
from duallyflat.errors import BadInput
from duallyflat.figures.venues import VENUES
from duallyflat.pipeline.qualities import QUALITIES

if TYPE_CHECKING:
    from duallyflat.pipeline.runner import Job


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
        except OSError as error:
            raise click.ClickException(str(error)) from None


def _settings(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, object]:
    settings: dict[str, object] = {}
    for setting in given:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise BadInput(f"-s {setting[:60]!r} has no value; write KEY=VALUE, as in -s p=0,1")
        if settings.setdefault(key.lower(), value) != value:
            raise BadInput(f"{key} is set twice, to different values")
    return settings


_topic = click.argument("topic", callback=lambda context, argument, name: entry(name).name)
_set = click.option(
    "-s",
    "--set",
    "params",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_settings,
    help="Set a parameter of the topic.",
)
_quality = click.option(
    "-q",
    "--quality",
    type=click.Choice(list(QUALITIES), case_sensitive=False),
    default="h",
    show_default=True,
    help="Videos at "
    + ", ".join(f"{letter} {size.height}p{size.fps}" for letter, size in QUALITIES.items())
    + ".",
)
_jobs = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Processes to use.  [default: one for each core]",
)


def _theme(default: str) -> Callable[[Any], Any]:
    return click.option("--theme", default=default, show_default=True, help=" or ".join(THEMES) + ".")


def _output(meaning: str, default: str | None = None) -> Callable[[Any], Any]:
    return click.option("-o", "--output", type=click.Path(path_type=Path), default=default, help=meaning)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="duallyflat")
def main() -> None:
    """Exact information geometry as lecture videos and paper figures."""
    # Our matrices are small and our processes many, so threads in the linear algebra only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@main.command("list")
@click.argument("topic", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_topics(topic: str | None, as_json: bool) -> None:
    """List the topics, or one topic's parameters."""
    if topic is None:
        listing = [{"name": name, "message": found.message} for name, found in entries().items()]
        lines = [f"{item['name']:<{max(map(len, entries())) + 2}}{item['message']}" for item in listing]
    else:
        from duallyflat.pipeline.reports import description

        about = description(topic)
        listing, lines = [about], [f"{about['name']}: {about['message']}", ""]
        settings = [f"{each['name']}={_typed(each['default'])}" for each in about["parameters"]]
        for setting, each in zip(settings, about["parameters"], strict=True):
            lines.append(f"  {setting:<{max(map(len, settings)) + 2}}{each['meaning']}")
        lines += ["", f"values: {', '.join(about['values'])}"]
    click.echo(json.dumps(listing, indent=2) if as_json else "\n".join(lines))


@main.command()
@_topic
@_set
@click.option("--venue", default="icml", show_default=True, help=", ".join(VENUES) + ".")
@click.option("--width", default="column", show_default=True, help="column or full.")
@_theme("light")
@_output("A .pdf, .svg or .png file.  [default: TOPIC.pdf]")
def figure(
    topic: str, params: dict[str, object], venue: str, width: str, theme: str, output: Path | None
) -> None:
    """Draw a topic's figure at a venue's printed size."""
    from duallyflat.pipeline.jobs import FigureJob

    job = FigureJob(topic, tuple(params.items()), output or Path(f"{topic}.pdf"), venue, width, theme)
    job.write()
    click.echo(f"wrote {job.target}", err=True)


@main.command()
@_topic
@_set
@_quality
@_theme("dark")
@_jobs
@_output("An .mp4 file.  [default: TOPIC.mp4]")
def video(
    topic: str, params: dict[str, object], quality: str, theme: str, jobs: int | None, output: Path | None
) -> None:
    """Render a topic's scene as a video."""
    from duallyflat.pipeline.jobs import VideoJob

    _run([VideoJob(topic, tuple(params.items()), output or Path(f"{topic}.mp4"), quality, theme)], jobs)


@main.command()
@_topic
@_set
@_output("A .json file.  [default: standard output]")
def data(topic: str, params: dict[str, object], output: Path | None) -> None:
    """Print a topic's numbers and curves as JSON."""
    from duallyflat.pipeline import files, reports

    text = reports.data(topic, params)
    if output is None:
        click.echo(text, nl=False)
        return
    files.format_of(output, ["json"])
    with files.atomically(output) as draft:
        draft.write_text(text, encoding="utf-8")


@main.command()
@_output("The folder to fill.  [default: assets]", "assets")
@_quality
@_jobs
@click.option("--only", default="*", metavar="GLOB", help="Only topics or files that match, such as '*.pdf'.")
def build(output: Path, quality: str, jobs: int | None, only: str) -> None:
    """Render the gallery: every topic's figure and video."""
    from duallyflat.pipeline.gallery import gallery
    from duallyflat.pipeline.jobs import FigureJob, missing_video_extra

    wanted = gallery(output, quality, only)
    click.echo(f"No manifest: building the gallery in {output}", err=True)
    missing = missing_video_extra()
    possible = [job for job in wanted if isinstance(job, FigureJob) or not missing]
    _run(possible, jobs)
    if missing and len(possible) < len(wanted):
        raise click.ClickException(missing)


def _run(jobs: Sequence["Job"], processes: int | None) -> None:
    from duallyflat.pipeline import progress, runner

    failures = runner.run(jobs, processes, progress.for_stderr())
    if failures:
        raise click.ClickException(f"could not make {', '.join(map(str, failures))}")


def _typed(value: object) -> str:
    """A default as one would type it after -s."""
    if value is None:
        return ""
    if isinstance(value, list):
        return ",".join(map(_typed, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
