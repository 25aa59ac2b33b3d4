"""XML as strings. Attributes are escaped here, and text by `text_runs`, so a user's words stay words."""

import re
from xml.sax.saxutils import escape, quoteattr

from duallyflat.diagrams.core.themes import Role

_OPEN, _OFFICE = "http://schemas.openxmlformats.org", "http://schemas.microsoft.com/office"
NAMESPACES = {
    "xmlns:a": f"{_OPEN}/drawingml/2006/main",
    "xmlns:p": f"{_OPEN}/presentationml/2006/main",
    "xmlns:r": f"{_OPEN}/officeDocument/2006/relationships",
}
MATH_NAMESPACES = {"xmlns:m": f"{_OPEN}/officeDocument/2006/math"}
# The theme's colours, so that a change to the theme reaches all text.
SCHEME: dict[Role, str] = {"ink": "tx1", "background": "bg1", "muted": "tx2", "e": "accent1", "m": "accent2"}
SCHEME |= {"fisher": "accent3", "gap": "accent4", "cross": "accent5", "grid": "accent6"}
PANEL = "bg2"

_UNWRITABLE = re.compile("[\x00-\x08\x0a-\x1f\ud800-\udfff\ufffe\uffff]")


def tag(element: str, /, *children: str, **attributes: object) -> str:
    """Attributes that are None are left out."""
    given = "".join(
        f" {key}={quoteattr(_UNWRITABLE.sub(' ', str(value)))}"
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{element}{given}>{''.join(children)}</{element}>"


def text_runs(text: str) -> list[str]:
    """Office reads _x000D_ as a character's number, unless it is cut in two."""
    return [escape(part) for part in re.split(r"(?<=_)(?=x[0-9a-fA-F]{4}_)", _UNWRITABLE.sub(" ", text))]


def colour(name: str) -> str:
    """One of the theme's, or #RRGGBB."""
    return tag("a:srgbClr", val=name[1:7].upper()) if name[0] == "#" else tag("a:schemeClr", val=name)


def fill(name: str) -> str:
    return tag("a:solidFill", colour(name))


def with_fallback(equations: str, fallback: str) -> str:
    """A shape for PowerPoint, and one for programs that have no equations.

    LibreOffice takes any choice that requires the prefix a14, and then drops the equations. So that
    namespace is required by another prefix, which the standard makes no different.
    """
    prefixes = dict.fromkeys(("xmlns:a14", "xmlns:equations"), f"{_OFFICE}/drawing/2010/main")
    return tag(
        "mc:AlternateContent",
        tag("mc:Choice", equations, **prefixes, Requires="equations"),
        tag("mc:Fallback", fallback),
        **{"xmlns:mc": f"{_OPEN}/markup-compatibility/2006"},
    )
