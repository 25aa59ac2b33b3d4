"""Writes the files of one figure: a topic's, or one that a user's function draws."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from inspect import isclass, signature
from pathlib import Path
from typing import Any

import numpy as np

from duallyflat.diagrams.core.each import Each
from duallyflat.diagrams.core.edits import INHERITED, Edits
from duallyflat.diagrams.core.randomness import living_generators, rewound
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.editing import edited
from duallyflat.diagrams.series import Series
from duallyflat.diagrams.sources import TopicSource, heading, is_plot, topic_from
from duallyflat.errors import BadInput, wrong_result
from duallyflat.figures.captions import Caption, description_of, environment, parameters_of, topic_caption
from duallyflat.figures.latex import from_latex
from duallyflat.figures.painter import paint
from duallyflat.figures.saving import file_bytes
from duallyflat.figures.values import values_file
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.config.toml_files import TypedText, typed_value
from duallyflat.pipeline.dependencies.user_code import load
from duallyflat.pipeline.spec.outputs import DATA_FORMATS, Output
from duallyflat.pipeline.writers import data, listing
from duallyflat.pipeline.writers.loading import loaded, topic_of


class _IsTopic(Exception):
    """What was named as a figure function is a topic, whose class is the argument."""


def write(output: Output, draft: Path) -> None:
    """A figure or a topic's data. It needs nothing of a worker, so any process can write it."""
    source, options = output.source, output.options
    if source.file and source.kind == "figure":
        rc_file, whole = source.file.with_name("matplotlibrc"), replace(options, without=(), letters=False)
        edits = output.edits
        outside = INHERITED.set(Edits(edits.notation, language=edits.language, phrasebook=edits.phrasebook))
        try:
            # Loaded inside the call, so that styles set as their file is imported hold for their function.
            write_function(
                lambda: _drawn(output),
                whole,
                output.format,
                draft,
                output.asset,
                rc_file if rc_file.is_file() else None,
                output.edits.caption,
            )
            return
        except _IsTopic as found:
            (topic,) = found.args
        finally:
            INHERITED.reset(outside)
    else:
        topic = topic_of(source)
    write_topic(
        edited(topic, loaded(output.edits)),
        output.params,
        options,
        output.format,
        draft,
        output.asset,
        output.each,
    )


def _drawn(output: Output) -> object:
    """What the function returns for its parameters as a manifest would give them, unless that is a Plot."""
    found, name = load(output.source), output.source.name
    if not callable(found) or (isclass(found) and issubclass(found, Topic)):
        raise _IsTopic(topic_from(found, name))
    try:
        with rewound(living_generators()):
            params = {
                key: typed_value(each) if isinstance(each, TypedText) else each
                for key, each in output.params.items()
            }
            result = _with_own_defaults(found)(**params)
    except Exception:
        # A topic reads more kinds of value, such as 0,1 for a point, and says more clearly what is wrong.
        for given in (output.params, {}) if output.params else ():
            if topic := _topic_that_takes(found, name, given):
                raise _IsTopic(topic) from None
        raise
    if is_plot(result):
        raise _IsTopic(topic_from(found, name))
    if result is None:
        raise wrong_result(found, result, "Plot or a matplotlib Figure", "`return plot` or `return fig`")
    for key in output.edits.of_marks:
        raise BadInput(f"{key}: {name} returns a matplotlib Figure, so it takes none; change it in its code")
    return result


def _with_own_defaults(function: Any) -> Any:
    """A call that steps an array in place then leaves the topic's default as it was."""
    declared = signature(function).parameters.values()
    named = (each for each in declared if each.kind != each.POSITIONAL_ONLY)
    return partial(
        function,
        **{each.name: copy(each.default) for each in named if isinstance(each.default, list | np.ndarray)},
    )


def _topic_that_takes(function: Any, name: str, params: Mapping[str, object]) -> type[Topic] | None:
    with suppress(Exception):
        return type(topic_from(function, name)(params))
    return None


def write_topic(
    source: TopicSource,
    params: Mapping[str, object],
    options: FigureOptions,
    format: str,
    draft: Path,
    stem: str,
    each: Each = (),
) -> None:
    """Write pdf, svg, png, tex, csv, json or values to `draft`. `stem` is the asset's name."""
    if format == "about":
        draft.write_text(json.dumps(listing.description(source)))
        return
    series = Series.made(topic_from(source), params, each)
    if format in DATA_FORMATS:
        writers: dict[str, Callable[[Series], str]] = {
            "json": data.as_json,
            "csv": data.as_csv,
            "values": partial(values_file, asset=stem),
        }
        draft.write_bytes(writers[format](series).encode())
        return
    if format == "handout-figure":
        draft.write_bytes(handout_figure(series, options.font))
        return
    _, title, message = heading(type(series.topics[0]))
    caption = topic_caption(message or title, series, options)
    if format == "tex":
        draft.write_bytes(environment(caption, stem, options, options.points).encode())
    else:
        draft.write_bytes(file_bytes(paint(series.figure(), options), format, caption))


def handout_figure(subject: Topic | Series, font: str | None) -> bytes:
    """A PDF whose caption stays in our markup, for the handout to set."""
    series = Series.of(subject)
    figure = paint(series.figure(), FigureOptions(width="16cm", font=font))
    caption = from_latex(series.edits.caption) or description_of(series)
    return file_bytes(figure, "pdf", Caption(caption, parameters_of(series), ""))


def write_function(
    function: Callable[[], object],
    options: FigureOptions,
    format: str,
    draft: Path,
    stem: str,
    rc_file: Path | None,
    caption: str = "",
) -> None:
    """Write the function's figure as pdf, svg, png or tex. `rc_file` is the matplotlibrc beside its file."""
    from duallyflat.figures.own.functions import printed

    draft.write_bytes(printed(function, options, format, stem, rc_file, caption))
