"""Runs a user's own matplotlib function in a venue's size and type."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text

from duallyflat.errors import BadInput
from duallyflat.figures.settings import PNG_DPI, require_tex, required_settings, style_of, tex_settings
from duallyflat.figures.venues import Paper
from duallyflat.layout.fonts import FALLBACKS, characters, family_of
from duallyflat.layout.typeset import MODERN, Typeface, has_glyph, stock_settings


@contextmanager
def drawn(function: Callable[[], object], paper: Paper, rc_file: Path | None) -> Iterator[Figure]:
    """The function's figure, with the settings that it should be saved under still in force."""
    matplotlib.use("agg")  # so that pyplot opens no window and asks no screen for its resolution
    required = cast(Any, required_settings(paper))
    with stock_settings(_venue_settings(paper) | _file_settings(rc_file) | required):
        if matplotlib.rcParams["text.usetex"]:
            require_tex()
        figure = function()
        if not isinstance(figure, Figure):
            returned = "nothing" if figure is None else f"the type {type(figure).__name__}"
            raise BadInput(
                f"the function returned {returned}, not a matplotlib Figure; end it with `return fig`"
            )
        try:
            matplotlib.rcParams.update(required)  # the function may have changed them
            if matplotlib.rcParams["text.usetex"]:
                require_tex()
            _finish(figure, style_of(paper).face, required.get("path.effects"))
            yield figure
        finally:
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close(figure)


def _venue_settings(paper: Paper) -> dict[str, Any]:
    style, width = style_of(paper), paper.points / 72
    return (
        {
            "figure.figsize": (width, min(0.75 * width, max(2.2, 0.33 * width))),
            "font.family": [_family(style.face), *FALLBACKS],
            "axes.formatter.use_mathtext": style.face == MODERN,  # cmr10 has no minus sign
            "mathtext.fontset": style.face.math,
            "figure.titlesize": style.name,
        }
        | dict.fromkeys(("font.size", "axes.titlesize", "figure.labelsize"), style.label)
        | dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), style.tick)
        | PNG_DPI
        | tex_settings(paper)
    )


def _family(face: Typeface) -> str:
    if face != MODERN:
        return face.family
    # matplotlib takes Computer Modern's bold and italic for other families.
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    return family_of(folder / "cmr10.ttf", folder / "cmb10.ttf", folder / "cmti10.ttf")


def _file_settings(rc_file: Path | None) -> dict[str, Any]:
    if rc_file is None:
        return {}
    try:
        settings = matplotlib.rc_params_from_file(rc_file, use_default_template=False)
    except UnicodeDecodeError:
        raise BadInput(f"{rc_file.name} is not UTF-8 text; save it as UTF-8") from None
    return {key: settings[key] for key in settings if key != "backend"}


def _finish(figure: Figure, face: Typeface, effects: list[Any] | None) -> None:
    """Mend what would spoil the figure in print, and leave the rest as the function made it."""
    for axis in figure.findobj(Axis):
        axis.get_ticklabels()  # fills them in
    for text in figure.findobj(Text):
        if effects and not text.get_path_effects():  # as after the function has reset the style
            text.set_path_effects(effects)
        if text.get_fontfamily()[0] == _family(face) and _misprints(face, text.get_text()):
            text.set_fontfamily(FALLBACKS)
    # Stock margins are made for a larger page, and would cut off the axis labels.
    fits = figure.bbox_inches.padded(1e-6).count_contains(figure.get_tightbbox().corners()) == 4
    on_a_grid = all(axes.get_subplotspec() for axes in figure.axes)
    if not fits and on_a_grid and figure.get_layout_engine() is None:
        figure.tight_layout(pad=0.3)


def _misprints(face: Typeface, text: str) -> bool:
    """Words beside mathematics get no fallback font, and cmr10 has wrong glyphs for _ < ° and the like."""
    words, formulas = re.subn(r"(?<!\\)\$.*?(?<!\\)\$", "", text)
    lacking = {char for char in words.replace(r"\$", "$") if not has_glyph(face, char)}
    return bool(lacking if formulas else lacking & characters(face.family))
