"""Runs a user's own matplotlib function in a venue's size and type."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, cast

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from duallyflat.errors import BadInput, blame
from duallyflat.figures.captions import environment, figure_caption, own_caption
from duallyflat.figures.own.fitting import fitted, is_squashed
from duallyflat.figures.own.glyphs import fallbacks
from duallyflat.figures.own.stylesheet import font_family, venue_settings
from duallyflat.figures.painter import PaperFigure
from duallyflat.figures.saving import file_bytes
from duallyflat.figures.settings import require_tex, required_settings, style_of
from duallyflat.figures.venues import IN_FORCE, FigureOptions
from duallyflat.layout.fonts import FALLBACKS, Typeface, characters, has_glyph
from duallyflat.layout.typeset import stock_settings

_CAPTION_ROOM = 1  # inches left below a venue's tallest figure; a figure takes them rather than fail


def printed(
    function: Callable[[], object],
    options: FigureOptions,
    kind: str,
    stem: str,
    rc_file: Path | None,
    typed: str = "",
) -> bytes:
    """The function's figure as pdf, svg, png or tex. The tex file includes the PDF, so it fails with that.

    `typed` is the author's caption.
    """
    matplotlib.use("agg")  # so that pyplot opens no window and asks no screen for its resolution
    required, usual = cast(Any, required_settings(options)), venue_settings(options)
    face = style_of(options).face
    with stock_settings(usual | _file_settings(rc_file) | required), fallbacks(face) as missing:
        if matplotlib.rcParams["text.usetex"]:
            require_tex()
        with _drawn(function, options) as figure:
            matplotlib.rcParams.update(required)  # the function may have changed them
            if matplotlib.rcParams["text.usetex"]:
                require_tex()
            _mend_for_print(figure, face, required.get("path.effects"))
            missing.forget_texts(figure)
            if options.height and not isinstance(figure, PaperFigure):
                figure.set_figheight(usual["figure.figsize"][1])
            typed = typed or (figure.caption if isinstance(figure, PaperFigure) else "")
            caption = own_caption(typed) if typed else figure_caption(figure, stem)
            width, height = figure.get_size_inches()

            def save(page: Bbox | None) -> bytes:
                content = file_bytes(figure, "pdf" if kind == "tex" else kind, caption, page)
                missing.check()
                return content

            # A height that the author or the function chose is kept.
            may_grow = isinstance(figure, PaperFigure) or height == usual["figure.figsize"][1]
            tallest = options.preset.tallest + _CAPTION_ROOM if may_grow and not options.height else height
            with blame("height") if options.height else nullcontext():
                content = fitted(figure, save, tallest)
                if options.height and is_squashed(figure):
                    raise BadInput(
                        f"the plots' labels overlap in {options.height}; give more, or draw fewer rows"
                    )
    return environment(caption, stem, options, 72 * width).encode() if kind == "tex" else content


@contextmanager
def _drawn(function: Callable[[], object], options: FigureOptions) -> Iterator[Figure]:
    IN_FORCE.append(options)
    try:
        figure = function()
    finally:
        IN_FORCE.pop()
    if not isinstance(figure, Figure):
        returned = "nothing" if figure is None else f"the type {type(figure).__name__}"
        raise BadInput(f"the function returned {returned}, not a matplotlib Figure; end it with `return fig`")
    try:
        yield figure
    finally:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close(figure)


def _file_settings(rc_file: Path | None) -> dict[str, Any]:
    if rc_file is None:
        return {}
    try:
        settings = matplotlib.rc_params_from_file(rc_file, use_default_template=False)
    except UnicodeDecodeError:
        raise BadInput(f"{rc_file.name} is not UTF-8 text; save it as UTF-8") from None
    return {key: settings[key] for key in settings if key != "backend"}


def _mend_for_print(figure: Figure, face: Typeface, effects: list[Any] | None) -> None:
    """Mend what would spoil the figure in print, and leave the rest as the function made it."""
    if isinstance(figure, PaperFigure):
        effects = figure.settings.get("path.effects")
        _recolour_added_text(figure)
    for axis in figure.findobj(Axis):
        axis.get_ticklabels()  # fills them in
    for text in figure.findobj(Text):
        if effects and not text.get_path_effects():  # as after the function has reset the style
            text.set_path_effects(effects)
        if text.get_fontfamily()[0] == font_family(face) and _misprints(face, text.get_text()):
            text.set_fontfamily(FALLBACKS)


def _recolour_added_text(figure: PaperFigure) -> None:
    """Text added to a topic's figure is black, so a dark theme hides it unless it is in a box."""
    if figure.options.theme.lower() == "light":
        return
    boxed = {text for legend in figure.findobj(Legend) for text in legend.findobj(Text)}
    for text in set(figure.findobj(Text)) - boxed:
        if text.get_color() == "black" and not text.get_bbox_patch():
            text.set_color(figure.options.look.palette()["ink"])


def _misprints(face: Typeface, text: str) -> bool:
    """Words beside mathematics get no fallback font, and cmr10 has wrong glyphs for _ < ° and the like."""
    words, formulas = re.subn(r"(?<!\\)\$.*?(?<!\\)\$", "", text)
    lacking = {char for char in words.replace(r"\$", "$") if not has_glyph(face, char)}
    return bool(lacking if formulas else lacking & characters(face.family))
