"""The matplotlib settings that a figure's options imply."""

import logging
import re
import shutil
from dataclasses import replace
from typing import Any

from matplotlib.patheffects import Normal
from matplotlib.texmanager import TexManager

from duallyflat.errors import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.layout.fonts import MODERN, has_postscript_outlines, typeface
from duallyflat.layout.style import Style, print_style

# fontTools warns about the dates inside Computer Modern each time that it embeds the font.
logging.getLogger("fontTools.ttLib.tables._h_e_a_d").setLevel(logging.ERROR)
logging.getLogger("fontTools.subset").setLevel(logging.WARNING)  # or Manim prints each step of it

PNG_DPI = {"savefig.dpi": 300}

# No matplotlibrc overrides these: they keep fonts embedded, the page its size, and the file self-contained.
_FOR_PRINT = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "pdf.use14corefonts": False,
    "savefig.bbox": "standard",
    "svg.fonttype": "path",
    "svg.hashsalt": "duallyflat",
    "svg.image_inline": True,
}
_TEX_FAMILIES = {"times": "Times", "modern": "Computer Modern Roman", "sans": "Computer Modern Sans Serif"}
# Labels are placed by the widths of Computer Modern at 10 pt, with less space around signs than TeX leaves.
_TEX_PREAMBLE = (
    r"\usepackage{amsmath,amssymb}"
    r"\AtBeginDocument{\thickmuskip=3mu\medmuskip=2.5mu}"
    r"\DeclareFontShape{OT1}{cmr}{m}{n}{<->cmr10}{}"
    r"\DeclareFontShape{OML}{cmm}{m}{it}{<->cmmi10}{}"
    r"\DeclareFontShape{OMS}{cmsy}{m}{n}{<->cmsy10}{}"
)


def style_of(options: FigureOptions) -> Style:
    face = typeface(options.font or None, typeface(options.preset.font, MODERN))
    style = print_style(face, options.preset.type_size, options.preset.smallest)
    return replace(style, overrun=1.12) if options.usetex else style  # TeX leaves more space around signs


def required_settings(options: FigureOptions) -> dict[str, Any]:
    settings: dict[str, Any] = dict(_FOR_PRINT)
    file = style_of(options).face.file
    # matplotlib would embed PostScript outlines as if they were TrueType, which makes a faulty PDF.
    if options.outlines or options.preset.outlines or (file and has_postscript_outlines(file)):
        settings["path.effects"] = [Normal()]  # text with any effect is drawn as paths
    return settings | ({"text.usetex": True} if options.usetex else {})


def tex_settings(options: FigureOptions) -> dict[str, Any]:
    """The figure's font in TeX's terms, if TeX sets the text."""
    if not options.usetex:
        return {}
    font = (options.font or options.preset.font).lower()
    if font not in _TEX_FAMILIES:
        raise BadInput(
            f"usetex cannot use a font file; drop one of them, or choose from {', '.join(_TEX_FAMILIES)}"
        )
    return {"font.family": [_TEX_FAMILIES[font]], "text.latex.preamble": _TEX_PREAMBLE}


def require_tex() -> None:
    """Refuse unless LaTeX can set text under the current settings."""
    remedy = "install TeX Live with cm-super and type1cm, or turn usetex off"
    if not (shutil.which("latex") and shutil.which("kpsewhich")):
        raise BadInput(f"usetex needs the program latex, which is not on the PATH; {remedy}")
    try:
        TexManager.make_dvi("x", 10)
    except RuntimeError as error:
        cause = re.search(r"^! (.*?)\.?$", str(error), re.MULTILINE)
        raise BadInput(f"usetex: {cause[1] if cause else 'latex failed'}; {remedy}") from None
