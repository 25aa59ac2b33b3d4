"""Writes the files of one figure: a topic's, or one that a user's function draws."""

from collections.abc import Callable, Mapping
from pathlib import Path

from duallyflat.diagrams.core.catalog import entry, load_topic
from duallyflat.diagrams.core.topic import Topic
from duallyflat.figures.captions import Caption, environment, parameters_of, topic_caption
from duallyflat.figures.painter import paint
from duallyflat.figures.saving import file_bytes
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.dependencies.user_code import load
from duallyflat.pipeline.spec.outputs import DATA_FORMATS, Output
from duallyflat.pipeline.writers import data


def write(output: Output, draft: Path) -> None:
    """A figure or a topic's data. It needs nothing of a worker, so any process can write it."""
    source, options = output.source, output.options
    if source.file is None:
        write_topic(source.name, output.params, options, output.format, draft, output.asset)
        return
    rc_file = source.file.with_name("matplotlibrc")

    def drawn() -> object:
        # Loaded inside the call, so that styles set as their file is imported hold for their function.
        return load(source)(**output.params)

    write_function(drawn, options, output.format, draft, output.asset, rc_file if rc_file.is_file() else None)


def write_topic(
    topic: str, params: Mapping[str, object], options: FigureOptions, format: str, draft: Path, stem: str
) -> None:
    """Write pdf, svg, png, tex, csv or json to `draft`. `stem` is the name that the files will have."""
    if format in DATA_FORMATS:
        draft.write_bytes({"json": data.as_json, "csv": data.as_csv}[format](topic, params).encode())
        return
    loaded = load_topic(topic, params)
    if format == "handout-figure":
        draft.write_bytes(handout_figure(loaded, options.font))
        return
    caption = topic_caption(entry(topic).message, loaded, options)
    if format == "tex":
        draft.write_bytes(environment(caption, stem, options, options.points).encode())
    else:
        draft.write_bytes(file_bytes(paint(loaded.figure(), options), format, caption))


def handout_figure(topic: Topic, font: str | None) -> bytes:
    """A PDF whose caption stays in our markup, for the handout to set."""
    figure = paint(topic.figure(), FigureOptions(width="16cm", font=font))
    return file_bytes(figure, "pdf", Caption(topic.caption(), parameters_of(topic), ""))


def write_function(
    function: Callable[[], object],
    options: FigureOptions,
    format: str,
    draft: Path,
    stem: str,
    rc_file: Path | None,
) -> None:
    """Write the function's figure as pdf, svg, png or tex. `rc_file` is the matplotlibrc beside its file."""
    from duallyflat.figures.functions import printed

    draft.write_bytes(printed(function, options, format, stem, rc_file))
