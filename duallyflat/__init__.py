"""Exact information geometry as Manim lecture videos and matplotlib paper figures."""

import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from duallyflat.errors import BadInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from duallyflat.diagrams.core.topic import Topic
    from duallyflat.diagrams.plot import Plot, PlotTopic
    from duallyflat.diagrams.sources import TopicSource
    from duallyflat.diagrams.tables import Dataset
    from duallyflat.pipeline.build.rendered import Rendered

__all__ = ["BadInput", "Dataset", "Plot", "PlotTopic", "Topic", "figure", "style", "video"]


def __getattr__(name: str) -> Any:
    """The classes need NumPy, so they are loaded when they are first asked for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("duallyflat.topics"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def figure(
    topic: "TopicSource",
    /,
    *,
    venue: str | None = None,
    width: str | None = None,
    height: str | None = None,
    theme: str | None = None,
    colours: Mapping[str, str] | None = None,
    font: str | None = None,
    outlines: bool | None = None,
    usetex: bool | None = None,
    panels: int | str | Sequence[int | str] = (),
    without: str | Sequence[str] = (),
    letters: bool = False,
    each: Mapping[str, Iterable[object]] | None = None,
    notation: Mapping[str, str] | None = None,
    labels: Mapping[str, object] | None = None,
    limits: Mapping[str, object] | Mapping[int, object] | None = None,
    overlay: Callable[..., object] | str | None = None,
    caption: str | None = None,
    language: str | None = None,
    script: str | None = None,
    params: Mapping[str, object] | None = None,
    **keywords: object,
) -> "Figure":
    """A topic's figure at a venue's printed size, for the given parameters.

    `topic` is the name of one of ours, "file.py:name", a Plot, a function that returns one, or a Topic
    subclass. Other keywords are its parameters. Give any that has the name of an option in `params`.

    `width` is "column", "full" or a length such as "8.5cm". `colours` replaces some of the theme's, as in
    {"e": "#004488"}. `font` is "modern", "times", "sans" or the path of a font file. `panels` picks some,
    counting from 1. `without` leaves out "footer", "titles" or marks, and `letters` adds (a), (b) and so on.
    `height` is a length. `each` draws small multiples, as in {"tilt": [0, 20, 40]}.
    `notation` replaces symbols, as in {"psi": "F", "Q": "q^*"}.

    `labels` and `limits` are tables by the names of marks and panels, as in a manifest. `overlay` is a
    function that adds to the picture as a Plot. `caption` is LaTeX, for a figure function's `tex` file.
    `language`, such as "fr", sets the decimal sign, and `script` is the path of a file of translations.

    The defaults are ICML's column in the light theme. Inside a figure function that duallyflat runs, they
    are that figure's own `venue`, `width`, `height`, `theme`, `colours`, `font`, `outlines`, `usetex`,
    `notation`, `language` and `script`.

    Raises BadInput, a ValueError, if the topic, an option or a parameter cannot be used.
    """
    # The options have the names of settings.
    arguments = locals() | {"topic": None, "params": {**(params or {}), **keywords}}
    from duallyflat.diagrams.core.edits import INHERITED
    from duallyflat.diagrams.series import Series
    from duallyflat.figures.painter import paint
    from duallyflat.figures.venues import IN_FORCE
    from duallyflat.pipeline.config.entries import with_words
    from duallyflat.pipeline.config.scripts import tell_untranslated
    from duallyflat.pipeline.config.settings import read_arguments
    from duallyflat.pipeline.writers.loading import topic_in_python

    settings = read_arguments(arguments | {"font": None})
    settings.font = font  # a path from Python is taken as it is, and checked when it is loaded
    name = topic.rpartition(":")[2] if isinstance(topic, str) else getattr(topic, "__name__", "")
    settings = with_words(name, settings)
    series = Series.made(
        topic_in_python(topic, INHERITED.get() | settings.edits), settings.params, settings.each or ()
    )
    painted: Any = paint(series.figure(), settings.figure_options(IN_FORCE[-1]))
    painted.caption = series.edits.caption
    tell_untranslated(settings.edits.untranslated)
    return painted


def style(
    venue: str | None = None,
    *,
    width: str | None = None,
    height: str | None = None,
    theme: str | None = None,
    colours: Mapping[str, str] | None = None,
    font: str | None = None,
    outlines: bool | None = None,
    usetex: bool | None = None,
) -> dict[str, Any]:
    """A matplotlib style with a venue's size and type, and our colours, spines and line weights.

    Use it as in `plt.style.use(duallyflat.style("cvpr"))`. Options and defaults are as for `figure`.
    """
    arguments = dict(locals())
    from duallyflat.figures.own.stylesheet import stylesheet
    from duallyflat.figures.venues import IN_FORCE
    from duallyflat.pipeline.config.settings import read_arguments

    settings = read_arguments(arguments | {"font": None})
    settings.font = font
    return stylesheet(settings.figure_options(IN_FORCE[-1]))


def video(
    topic: "TopicSource",
    /,
    path: str | PathLike[str] | None = None,
    *,
    quality: str = "h",
    theme: str = "dark",
    colours: Mapping[str, str] | None = None,
    font: str | None = None,
    transparent: bool = False,
    still: int | str | None = None,
    beats: int | str | None = None,
    width: str | None = None,
    without: str | Sequence[str] = (),
    outlines: bool = False,
    story: Sequence[int | str | Mapping[str, object]] | None = None,
    sweep: Mapping[str, object] | None = None,
    notation: Mapping[str, str] | None = None,
    labels: Mapping[str, object] | None = None,
    limits: Mapping[str, object] | Mapping[int, object] | None = None,
    overlay: Callable[..., object] | str | None = None,
    language: str | None = None,
    script: str | None = None,
    params: Mapping[str, object] | None = None,
    **keywords: object,
) -> "Rendered":
    """Render a topic's scene, as `duallyflat video` does, to `path` or else to TOPIC.mp4.

    `topic` and its parameters are as for `figure`, and it may also be a Manim scene.
    `quality` is "l", "m", "h", "p" or "k". The result can be used as a path, and plays in a notebook.
    `story` lists the topic's own beats by number, and new ones as dictionaries. `sweep` adds a beat for each
    of its keys, which moves that parameter to its value. The other options are as for `figure`.

    A .png, .pdf or .svg shows the end of the beat `still`. With `beats`, a .pdf has a page for each.
    For .pdf and .svg, `width` is a length, and `without` leaves out "caption", "formula", "title" or marks.

    Raises BadInput, a ValueError, if the topic, an option or a parameter cannot be used.
    """
    arguments = locals() | {"topic": None, "params": {**(params or {}), **keywords}}
    from pathlib import Path

    from duallyflat.pipeline.build import single
    from duallyflat.pipeline.build.rendered import Rendered
    from duallyflat.pipeline.config.settings import read_arguments

    (file,) = single.video_of(topic, None if path is None else Path(path), read_arguments(arguments))
    return Rendered(file.absolute())
