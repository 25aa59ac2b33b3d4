"""A venue's size and type, and our look, as matplotlib settings for a user's own plots."""

from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler

from duallyflat.diagrams.core.themes import SERIES, Role
from duallyflat.figures.settings import PNG_DPI, required_settings, style_of, tex_settings
from duallyflat.figures.venues import FigureOptions, points_of
from duallyflat.layout.axes import TICK_LENGTH, TICK_PAD
from duallyflat.layout.fonts import FALLBACKS, MODERN, Typeface, family_of
from duallyflat.layout.style import PATTERNS

# As in a Plot, the first colours are those that have no meaning of ours.
_CYCLE: tuple[Role, ...] = (*SERIES, "e", "m", "fisher", "gap", "cross")
_COLOURED: dict[Role, str] = {
    "background": "figure.facecolor figure.edgecolor axes.facecolor",
    "ink": "text.color axes.labelcolor patch.edgecolor hatch.color boxplot.boxprops.color"
    " boxplot.whiskerprops.color boxplot.capprops.color boxplot.flierprops.markeredgecolor",
    "muted": "axes.edgecolor xtick.color ytick.color",
    "grid": "grid.color legend.edgecolor",
}


def stylesheet(options: FigureOptions) -> dict[str, Any]:
    return venue_settings(options) | _look(options) | required_settings(options)


def _look(options: FigureOptions) -> dict[str, Any]:
    style, colours = style_of(options), options.look.palette()
    settings: dict[str, Any] = {
        "figure.constrained_layout.use": True,  # stock margins would cut the labels off so small a page
        "axes.prop_cycle": cycler(color=[colours[role] for role in _CYCLE]),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": style.lines["thin"],
        "axes.axisbelow": True,
        "patch.linewidth": style.lines["thin"],
        "grid.linewidth": style.lines["hair"],
        "legend.frameon": False,
        "lines.linewidth": style.lines["main"],
        "lines.markersize": style.point - style.lines["thin"],
        "lines.markeredgewidth": style.lines["thin"],
        "lines.solid_capstyle": "round",
        "lines.dash_capstyle": "round",
    }
    settings |= {f"lines.{name.replace('-', '')}_pattern": dashes for name, dashes in PATTERNS.items()}
    for tick in ("xtick", "ytick"):
        settings |= {
            f"{tick}.major.size": TICK_LENGTH * style.tick,
            f"{tick}.major.pad": TICK_PAD * style.tick,
            f"{tick}.major.width": style.lines["thin"],
            f"{tick}.minor.size": 0.6 * TICK_LENGTH * style.tick,
            f"{tick}.minor.width": style.lines["hair"],
        }
    return settings | {key: colours[role] for role, keys in _COLOURED.items() for key in keys.split()}


def venue_settings(options: FigureOptions) -> dict[str, Any]:
    style, width = style_of(options), options.points / 72
    height = points_of(options.height) / 72 if options.height else min(0.75 * width, max(2.2, 0.33 * width))
    return (
        {
            "figure.figsize": (width, height),
            "font.family": [font_family(style.face), *FALLBACKS],
            "axes.formatter.use_mathtext": style.face == MODERN,  # cmr10 has no minus sign
            "mathtext.fontset": style.face.math,
            "figure.titlesize": style.name,
        }
        | dict.fromkeys(("font.size", "axes.titlesize", "figure.labelsize"), style.label)
        | dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), style.tick)
        | PNG_DPI
        | tex_settings(options)
    )


def font_family(face: Typeface) -> str:
    if face != MODERN:
        return face.family
    # matplotlib takes Computer Modern's bold and italic for other families.
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    return family_of(folder / "cmr10.ttf", folder / "cmb10.ttf", folder / "cmti10.ttf")
