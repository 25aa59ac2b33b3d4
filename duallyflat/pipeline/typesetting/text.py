"""Styled text, and our markup, as Typst content. It uses the names that `Typesetter` defines."""

from functools import lru_cache

from duallyflat.pipeline.markdown.spans import from_markup
from duallyflat.pipeline.spec.slides import Span, Text
from duallyflat.pipeline.typesetting.code import Code, call, joined
from duallyflat.pipeline.typesetting.mathematics import equation

_LINKS = ("http://", "https://", "mailto:")


def markup(text: str) -> Code:
    return content(from_markup(text))


def content(text: Text) -> Code:
    return joined(map(_span, text))


@lru_cache(maxsize=256)  # a formula is also set alone, to be measured
def _span(span: Span) -> Code:
    if span.mathml:
        body = call("box", equation(span.mathml))  # it is never broken
    else:
        body = call("raw", span.text) if span.code else joined([span.text])
    styles = {"strong": span.bold, "emph": span.italic, "strike": span.struck, "super": span.raised}
    for function in filter(styles.get, styles):
        body = call(function, body)
    if span.link.startswith(_LINKS):
        body = call("link", span.link, body)
    return call("text", body, fill=call("colours.at", span.role)) if span.role else body
