"""Writes the files of one figure: a topic's, or one that a user's function draws."""

from collections.abc import Callable, Mapping
from pathlib import Path

from duallyflat.diagrams.core.catalog import entry, load_topic
from duallyflat.figures.captions import environment, topic_caption
from duallyflat.figures.painter import paint
from duallyflat.figures.saving import file_bytes
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.spec.outputs import DATA_FORMATS
from duallyflat.pipeline.writers import data


def write_data(topic: str, params: Mapping[str, object], format: str, draft: Path) -> None:
    draft.write_bytes({"json": data.as_json, "csv": data.as_csv}[format](topic, params).encode())


def write_topic(
    topic: str, params: Mapping[str, object], options: FigureOptions, format: str, draft: Path, stem: str
) -> None:
    """Write pdf, svg, png, tex, csv or json to `draft`. `stem` is the name that the files will have."""
    if format in DATA_FORMATS:
        write_data(topic, params, format, draft)
        return
    loaded = load_topic(topic, params)
    caption = topic_caption(entry(topic).message, loaded, options)
    if format == "tex":
        draft.write_bytes(environment(caption, stem, options, options.points).encode())
    else:
        draft.write_bytes(file_bytes(paint(loaded.figure(), options), format, caption))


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

    # The tex file includes the PDF, so it fails where the PDF does.
    content, caption, points = printed(function, options, "pdf" if format == "tex" else format, stem, rc_file)
    draft.write_bytes(environment(caption, stem, options, points).encode() if format == "tex" else content)
