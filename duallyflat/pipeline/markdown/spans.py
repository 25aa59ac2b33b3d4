"""Runs of styled text, to and from our markup."""

import re
import unicodedata
from contextlib import suppress
from itertools import groupby
from xml.etree import ElementTree

from duallyflat.diagrams.core.markup import atoms, one_line
from duallyflat.errors import BadInput
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.markdown.formulas import Formulas
from duallyflat.pipeline.spec.slides import Span, Text


def from_markup(markup: str, *, is_strict: bool = True) -> Text:
    """Unless it is strict, a formula that only mathtext can read becomes its plain symbols."""
    formulas, spans = Formulas(), []

    def formula(source: str) -> Span:
        try:
            return Span(source[1:-1], formulas.mathml(source[1:-1]))
        except BadInput:
            if is_strict:
                raise
            return Span(unicode(source))

    for (is_math, roles), alike in groupby(atoms(markup), lambda atom: (atom.is_math, atom.roles)):
        role = roles[-1] if roles else None
        if is_math:
            spans += [formula(atom.source)._replace(role=role) for atom in alike]
        else:
            spans.append(Span("".join(atom.text for atom in alike), role=role))
    return tuple(spans)


def as_markup(text: Text) -> str:
    """On one line. It keeps formulas and colours, and no other style."""

    def one(span: Span) -> str:
        source = f"${_without_macros(span)}$" if span.mathml else _escaped(span.text)
        return f"\\{span.role}{{{source}}}" if span.role else source

    return one_line("".join(one(span) for span in text if not span.raised))


def _escaped(text: str) -> str:
    return re.sub(r"[$\\{}]", r"\\\g<0>", text)


def _without_macros(formula: Span) -> str:
    """Its LaTeX, or only its symbols if that means something else outside its document."""
    with suppress(BadInput):
        if Formulas().mathml(formula.text, display='display="block"' in formula.mathml) == formula.mathml:
            return formula.text.strip()
    symbols = "".join(ElementTree.fromstring(formula.mathml).itertext())
    return _escaped(re.sub("[\u2061-\u2064\ufe00-\ufe0f]", "", unicodedata.normalize("NFKC", symbols)))
