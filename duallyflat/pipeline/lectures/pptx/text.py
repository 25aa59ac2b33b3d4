"""Styled text as DrawingML runs, and code in the theme's colours."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.token import Token
from pygments.util import ClassNotFound

from duallyflat.diagrams.core.themes import Role
from duallyflat.pipeline.lectures.pptx.elements import fill, tag, text_runs
from duallyflat.pipeline.lectures.pptx.equations import Equation
from duallyflat.pipeline.lectures.pptx.linear import pieces
from duallyflat.pipeline.spec.slides import Span, Text

_MONO, _SYMBOLS = "Courier New", "Times New Roman"  # every viewer has these, or one as wide
_TOKENS: dict[Any, Role] = {
    Token.Comment: "muted",
    Token.Keyword: "e",
    Token.Operator.Word: "e",
    Token.String: "fisher",
    Token.Number: "m",
    Token.Name.Function: "gap",
    Token.Name.Class: "gap",
    Token.Name.Builtin: "gap",
}


class Runs(NamedTuple):
    """Writes the text of one slide."""

    language: str
    roles: Mapping[Role, str]
    link: Callable[[str], str]  # gives an address the id of a relationship
    has_equations: bool = True
    code_scale: float = 0.85  # of code among words

    def of(self, text: Text, size: int | None = None) -> str:
        """The size is in hundredths of a point. Text with no formula can do without one."""
        return "".join(run for span in text for run in self._span(span, size))

    def _span(self, span: Span, size: int | None) -> Iterator[str]:
        if not span.mathml:
            size = max(round(self.code_scale * size), 100) if size and span.code else size
            yield from self._runs(span, size, span.raised, _MONO if span.code else None)
        elif self.has_equations:
            assert size
            yield Equation(size, self.roles[span.role or "ink"], self.roles).of(span.mathml)
        else:
            for text, italic, role, shift in pieces(span.mathml, span.role):
                own = span._replace(text=text, bold=False, italic=italic, role=role)
                yield from self._runs(own, size, shift, None if text.isascii() else _SYMBOLS)

    def _runs(self, span: Span, size: int | None, shift: int, face: str | None) -> Iterator[str]:
        properties = tag(
            "a:rPr",
            fill(self.roles[span.role]) if span.role else "",
            tag("a:latin", typeface=face) if face else "",
            tag("a:hlinkClick", **{"r:id": self.link(span.link)}) if _is_address(span.link) else "",
            lang=self.language,
            sz=size,
            b=1 if span.bold else None,
            i=1 if span.italic else None,
            strike="sngStrike" if span.struck else None,
            baseline={1: 30000, -1: -25000}.get(shift),
            noProof=1 if span.code or span.mathml else None,
        )
        for index, line in enumerate(span.text.split("\n")):
            if index:
                yield tag("a:br", tag("a:rPr", sz=size))
            yield from (tag("a:r", properties, tag("a:t", part)) for part in text_runs(line) if part)


def highlighted(source: str, language: str) -> list[Text]:
    """Line by line."""
    lexer = TextLexer(stripnl=False)
    with suppress(ClassNotFound):
        lexer = get_lexer_by_name(language or "text", stripnl=False)
    lines: list[list[Span]] = [[]]
    for token, text in lexer.get_tokens(source.expandtabs(2)):
        role = next((role for kind, role in _TOKENS.items() if token in kind), None)
        for index, part in enumerate(text.split("\n")):
            lines += [[]] if index else []
            lines[-1].append(Span(part, code=True, role=role))
    return [tuple(line) for line in lines[: source.count("\n") + 1]]


def _is_address(link: str) -> bool:
    """One that is malformed would make PowerPoint repair the file."""
    with suppress(ValueError):
        parts = urlsplit(link)
        if parts.scheme in ("http", "https"):
            return bool(parts.hostname) and "%" not in parts.netloc and parts.port != 0
        return parts.scheme == "mailto" and parts.path.count("@") == 1
    return False
