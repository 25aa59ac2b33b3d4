"""CommonMark with tables, footnotes and definition lists, and the rules that Pandoc and our markup add."""

import re
from collections.abc import Callable
from functools import cache
from typing import get_args

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from duallyflat.diagrams.core.markup import FORMULA
from duallyflat.diagrams.core.themes import Role

_BAR = "\ufdd0"  # stands for | in a formula, where a table would take it for the end of a cell
_NO_BREAK = "[\xa0\u202f]"  # such a space comes with pasted text, and would make a mark into words
_MARKS = re.compile(r"^(?:\s|(?:#+|[-*+>.]|:{3,}|\d+[.)])\s)+")
_DEFINITION = r"\\(?:(?:re)?newcommand|DeclareMathOperator|def)\b"
_ENVIRONMENT = r"(?:align|gather|equation|multline)\*?"
_COLOUR = re.compile(rf"\\({'|'.join(get_args(Role))})\{{")
_ATTRIBUTE = re.compile(r"""([\w-]+)=(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\s}]*))|(#?)\.?([\w-][\w:-]*)""")

# Whole lines, by the type of their token. The pattern's one group is its content.
_LINES = {
    "div": r":{3,}[ \t]*([^\n]*?)[ \t:]*",
    "pause": r"(\. \. \.|\\pause)",
    "comment": r"<!--((?:(?!-->).)*)-->",
    "macros": rf"({_DEFINITION}(?:[^\n]|(?<![}}\s])[ \t]*\n|\n(?=[ \t}}]))*)",
    "display": r"\$\$((?:\\.|(?!\$\$|\n\n)[^\\])+)\$\$",
    "display.brackets": r"\\\[((?:(?!\\\]|\n\n).)+)\\\]",
    "display.environment": rf"(\\begin\{{{_ENVIRONMENT}\}}.*?\\end\{{{_ENVIRONMENT}\}})",
}
# The same, within a paragraph.
_INLINE = {
    "comment": _LINES["comment"],
    "display": _LINES["display"],
    "unclosed": r"(?:^|(?<=\n))(\$\$)(?![\d$])",
    "formula": f"({FORMULA})",
    "formula.brackets": r"(\\\(.+?\\\))",
    "attributes": r"(?<=\))(\{[^{}\n]*[=.#][^{}\n]*\})",
}


def parse(source: str, *, inline: bool = False) -> SyntaxTreeNode:
    """A fenced div gives one token for each fence, as Pandoc nests them whatever their lengths."""
    lines = (re.sub(FORMULA, lambda found: found[0].replace("|", _BAR), line) for line in source.split("\n"))
    lines = (_MARKS.sub(lambda found: re.sub(_NO_BREAK, " ", found[0]), line) for line in lines)
    tokens = (_parser().parseInline if inline else _parser().parse)("\n".join(lines))
    for token in (each for block in tokens for each in (block, *(block.children or ()))):
        for each in (token, *(token.children or ())):  # an image holds its caption
            each.content = each.content.replace(_BAR, "|")
    return SyntaxTreeNode(tokens)


def attributes(typed: str) -> tuple[list[str], dict[str, str]]:
    """The classes and the values of `{.theorem title="Bayes"}`, or of a bare name."""
    found = _ATTRIBUTE.findall(typed)
    classes = [name.lower() for *_, is_id, name in found if name and not is_id]
    return classes, {key: "".join(values) for key, *values, _, _ in found if key}


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True, "maxNesting": 100})
    parser.enable(["table", "strikethrough", "smartquotes"]).use(deflist_plugin).use(footnote_plugin)
    for name, pattern in _LINES.items():
        rule = _lines(name.partition(".")[0], re.compile(rf"{pattern}[ \t]*(?=\n|\Z)", re.DOTALL))
        parser.block.ruler.before(
            "table", name, rule, {"alt": ["paragraph", "reference", "blockquote", "list"]}
        )
    for name, pattern in _INLINE.items():
        parser.inline.ruler.before(
            "escape", name, _inline(name.partition(".")[0], re.compile(pattern, re.DOTALL))
        )
    parser.inline.ruler.before("escape", "colour", _colour)
    return parser


def _lines(kind: str, pattern: re.Pattern[str]) -> Callable[[StateBlock, int, int, bool], bool]:
    def rule(state: StateBlock, first: int, end: int, silent: bool) -> bool:
        found = pattern.match(state.src, state.bMarks[first] + state.tShift[first])
        if not found or (stop := first + found[0].count("\n") + 1) > end:
            return False
        if not silent:
            token = state.push(kind, "", 0)
            # Read again without the marks of any quotation that it is in.
            own = pattern.match(state.getLines(first, stop, state.blkIndent, False).strip()) or found
            token.content, token.map, state.line = own[1], [first, stop], stop
        return True

    return rule


def _inline(kind: str, pattern: re.Pattern[str]) -> Callable[[StateInline, bool], bool]:
    def rule(state: StateInline, silent: bool) -> bool:
        if not (found := pattern.match(state.src, state.pos, state.posMax)):
            return False
        if kind == "attributes" and (state.pending or not state.tokens or state.tokens[-1].type != "image"):
            return False
        if not silent:
            state.push(kind, "", 0).content = found[1]
        state.pos = found.end()
        return True

    return rule


def _colour(state: StateInline, silent: bool) -> bool:
    if not (found := _COLOUR.match(state.src, state.pos, state.posMax)):
        return False
    depth, end = 1, state.posMax
    for brace in re.compile(r"\\.|[{}]").finditer(state.src, found.end(), end):
        if not (depth := depth + (brace[0] == "{") - (brace[0] == "}")):
            if not silent:
                state.push("colour_open", "", 1).info = found[1]
                state.pos, state.posMax = found.end(), brace.start()
                state.md.inline.tokenize(state)
                state.push("colour_close", "", -1)
            state.pos, state.posMax = brace.end(), end
            return True
    return False
