"""Saves a figure as bytes that depend on the figure alone."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import FontPath
from matplotlib.transforms import Bbox

from duallyflat.figures.captions import Caption
from duallyflat.figures.patching import patched


def file_bytes(figure: Figure, kind: str, caption: Caption, page: Bbox | None = None) -> bytes:
    """The figure as pdf, svg or png, under the current settings. The `page` is the figure's, unless given."""
    if kind == "pdf":
        return pdf_bytes([figure], caption, page)
    title, description = _printable(caption.title), _printable(caption.description)
    file = io.BytesIO()
    save = partial(figure.savefig, file, format=kind, bbox_inches=page)
    if kind == "svg":
        save(metadata={"Title": title, "Date": None})
        # matplotlib writes <title>, but not the <desc> that screen readers look for.
        desc = f"\n <desc>{escape(description)}</desc>".encode()
        return file.getvalue().replace(b"</title>", b"</title>" + desc, 1)
    save(metadata={"Title": title, "Description": description})
    return file.getvalue()


def pdf_bytes(figures: Iterable[Figure], caption: Caption, page: Bbox | None = None) -> bytes:
    """A page for each figure. They share their fonts."""
    from matplotlib.backends.backend_pdf import PdfPages

    file = io.BytesIO()
    facts = {"Title": _printable(caption.title), "Subject": _printable(caption.description)}
    # Fonts are embedded as the file closes, when a figure's own settings no longer hold.
    truetype = rc_context({"pdf.fonttype": 42})
    with truetype, steady_pdf_fonts(), PdfPages(file, metadata=facts | {"CreationDate": None}) as pages:
        for figure in figures:
            figure.savefig(pages, format="pdf", bbox_inches=page)
    return file.getvalue()


def _printable(text: str) -> str:
    """XML cannot hold control characters."""
    return "".join(char if char.isprintable() else " " for char in text)


@contextmanager
def steady_pdf_fonts() -> Iterator[None]:
    """Stops matplotlib from ordering a PDF's fonts by folder, and from naming TeX's by memory address."""
    from matplotlib.backends.backend_pdf import PdfFile

    prefix: Callable[[frozenset[int]], str] = PdfFile._get_subset_prefix
    with (
        patched(FontPath, "__lt__", lambda one, other: Path(one).name < Path(other).name),
        patched(PdfFile, "_get_subset_prefix", staticmethod(lambda glyphs: prefix(frozenset(glyphs)))),
    ):
        yield
