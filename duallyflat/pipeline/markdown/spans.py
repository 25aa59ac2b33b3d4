"""Runs of styled text, to and from our markup."""

import re
from itertools import groupby

from duallyflat.diagrams.core.markup import atoms, one_line
from duallyflat.pipeline.markdown.formulas import Formulas
from duallyflat.pipeline.spec.slides import Span, Text


def from_markup(markup: str) -> Text:
    formulas, spans = Formulas(), []
    for (is_math, roles), alike in groupby(atoms(markup), lambda atom: (atom.is_math, atom.roles)):
        role = roles[-1] if roles else None
        if is_math:
            typed = (atom.source[1:-1] for atom in alike)
            spans += [Span(latex, formulas.mathml(latex), role=role) for latex in typed]
        else:
            spans.append(Span("".join(atom.text for atom in alike), role=role))
    return tuple(spans)


def as_markup(text: Text) -> str:
    """On one line. It keeps formulas and colours, and no other style."""

    def one(span: Span) -> str:
        source = f"${span.text.strip()}$" if span.mathml else re.sub(r"[$\\{}]", r"\\\g<0>", span.text)
        return f"\\{span.role}{{{source}}}" if span.role else source

    return one_line("".join(one(span) for span in text if not span.raised))
