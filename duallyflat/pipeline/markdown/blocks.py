"""Makes one slide's blocks, steps and notes from its Markdown."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import groupby
from typing import Any, NamedTuple, cast
from urllib.parse import unquote
from xml.etree import ElementTree

from markdown_it.tree import SyntaxTreeNode

from duallyflat.diagrams.core.themes import Role
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.pipeline.markdown.formulas import Formulas, rows_of
from duallyflat.pipeline.markdown.spans import as_markup
from duallyflat.pipeline.markdown.syntax import attributes, parse
from duallyflat.pipeline.spec.phrases import BLOCKS
from duallyflat.pipeline.spec.slides import Block, Kind, Slide, Span, Text, walk

Locate = Callable[[str], tuple[Kind, str]]  # the kind and the name of the block for an image's address

DEEPEST = 12  # blocks inside blocks
_THEOREMS = {name.lower(): name for name in BLOCKS} | {"block": ""}
_DIVS = ("notes", "incremental", "nonincremental", "columns", "column", *_THEOREMS)
_STYLES = {"strong": "bold", "em": "italic", "s": "struck"}
_DASHES = {"---": "—", "--": "–", "...": "…"}
_UNITS = {"px": 1, "": 1, "pt": 2, "in": 144, "cm": 144 / 2.54, "mm": 144 / 25.4}  # on a page 1920 wide


class Div(NamedTuple):
    line: int
    name: str  # the first of its classes that we know, if it has any
    values: dict[str, str]
    children: "list[Node]"

    @property
    def is_notes(self) -> bool:
        return self.name == "notes"


Node = SyntaxTreeNode | Div


class Reader:
    """Reads the slides of one file, in order."""

    def __init__(self, shown: str, locate: Locate) -> None:
        self._shown, self._locate, self.formulas = shown, locate, Formulas()
        self.footnotes: dict[int, SyntaxTreeNode] = {}
        self._line, self._depth = 1, 0

    def at(self, line: int | None = None) -> AbstractContextManager[None]:
        return blame(f"{self._shown}:{line or self._line}")

    def nested(self, nodes: Iterable[SyntaxTreeNode]) -> list[Node]:
        """With what lies between the fences of a div inside it."""
        opened = [Div(0, "", {}, [])]
        for node in nodes:
            if node.type != "div":
                opened[-1].children.append(node)
                continue
            with self.at(line := _line_of(node)):
                if node.content:
                    classes, values = attributes(node.content)
                    known = [name for name in classes if name in _DIVS]
                    if classes and not known:
                        raise unknown("block", classes[0], _DIVS)
                    if classes[1:] and "{" not in node.content:
                        raise BadInput(f'write a title as in ::: {{.{known[0]} title="…"}}')
                    opened[-1].children.append(div := Div(line, "".join(known[:1]), values, []))
                    opened.append(div)
                elif len(opened) == 1:
                    raise BadInput("this ::: closes nothing; to open a block, name it, as in ::: notes")
                else:
                    opened.pop()
        if len(opened) > 1:
            with self.at(opened[-1].line):
                raise BadInput("this block is never closed; end it with a line of :::")
        return opened[0].children

    def slide(self, nodes: list[Node]) -> Slide | None:
        """Nothing, if the nodes show nothing."""
        self._step, self._is_used = 1, False
        self._notes: list[tuple[int, int, list[str]]] = []  # line, step, and the parts between pauses
        self._cited: list[Block] = []
        if not nodes:
            return None
        title, rest = self._heading(nodes)
        self._is_used = self._is_bare = bool(title)
        blocks = (*self._blocks(rest, False), *self._cited)
        if not (title or blocks):
            if self._notes:
                with self.at(self._notes[0][0]):
                    raise BadInput("these notes are on no slide; put them under a heading")
            return None
        said = [""] * (self._step - (not self._is_used))
        for line, step, parts in self._notes:
            first = max(step - len(parts), 0)  # they lead up to the step that they stand in
            if first + len(parts) > len(said):
                with self.at(line):
                    raise BadInput(f"the notes have {len(parts)} steps, and their slide has {len(said)}")
            for index, part in enumerate(parts, first):
                said[index] = f"{said[index]} {part}".strip()
        return Slide(_line_of(nodes[0]) if title else blocks[0].line, title, blocks, tuple(said))

    def _heading(self, nodes: list[Node]) -> tuple[Text, list[Node]]:
        """The heading that the nodes open with, if any, and the rest of them."""
        if not nodes or isinstance(nodes[0], Div) or nodes[0].type != "heading":
            return (), nodes
        self._line = _line_of(nodes[0])
        text = self._text(nodes[0].children)
        if text and not text[-1].mathml:  # Pandoc's attributes
            text = (*text[:-1], text[-1]._replace(text=re.sub(r"\s*\{[-.#][^{}]*\}$", "", text[-1].text)))
        return tuple(span for span in text if span.text), nodes[1:]

    def _pause(self) -> None:
        """No step is the same as the one before it."""
        self._step, self._is_used = self._step + self._is_used, False

    def _next_part(self) -> None:
        """A pause before a part of something incremental, unless it would leave the title alone."""
        if not self._is_bare:
            self._pause()

    def _new(self, kind: Kind, **fields: Any) -> Block:
        self._is_used, self._is_bare = True, False
        return Block(kind, self._line, self._step, **fields)

    def _around(self, kind: Kind, line: int, children: Iterable[Block], **fields: Any) -> Block:
        """A block that appears with the first thing in it."""
        inside = tuple(children)
        return (
            Block(kind, line, inside[0].step, children=inside, **fields)
            if inside
            else self._new(kind, **fields)
        )

    def _blocks(self, nodes: Sequence[Node], stepwise: bool) -> list[Block]:
        self._depth += 1
        blocks: list[Block] = []
        for node in nodes:
            self._line = _line_of(node) or self._line
            if self._depth > DEEPEST:
                with self.at():
                    raise BadInput(f"blocks are nested past the limit of {DEEPEST}")
            blocks += self._div(node, stepwise) if isinstance(node, Div) else self._block(node, stepwise)
        self._depth -= 1
        return blocks

    def _block(self, node: SyntaxTreeNode, stepwise: bool) -> Iterator[Block]:
        line = self._line
        match node.type:
            case "pause":
                self._pause()
            case "macros":
                self._formula(node.content)
            case "display":
                yield from self._display(node.content, stepwise)
            case "paragraph":
                yield from self._paragraph(node.children[0].children, stepwise)
            case "heading":
                yield self._new("heading", text=self._heading([node])[0])
            case "dt":
                yield self._new("heading", text=self._text(node.children))
            case "dl":
                yield from self._blocks(node.children, stepwise)
            case "dd":
                content = self._blocks(self.nested(node.children), stepwise)
                yield self._around("list", line, [self._around("item", line, content)])
            case "fence" | "code_block":
                language = re.split(r"[\s},]", node.info.strip(" {."))[0].lower()
                yield self._new("code", text=(Span(node.content.rstrip("\n"), code=True),), name=language)
            case "bullet_list" | "ordered_list":
                yield self._around("list", line, self._items(node, stepwise))
            case "blockquote" if [each.type[-5:] for each in node.children] == ["_list"]:
                yield from self._blocks(node.children, not stepwise)  # Pandoc's older way to ask for steps
            case "blockquote":
                yield self._around("quote", line, self._blocks(self.nested(node.children), stepwise))
            case "table":
                yield self._around(
                    "table", line, (self._row(row) for part in node.children for row in part.children)
                )
            case "hr":
                with self.at():
                    raise BadInput("--- starts a slide, so it cannot be inside a block or a list")

    def _div(self, div: Div, stepwise: bool) -> Iterator[Block]:
        if div.is_notes:
            self._is_used = self._is_used or self._step > 1
            self._notes.append((div.line, self._step, self._said(div.children)))
        elif div.name == "columns":
            yield self._around("columns", div.line, self._columns(div, stepwise))
        elif div.name == "column":
            with self.at(div.line):
                raise BadInput("a column belongs inside :::: columns")
        elif div.name in _THEOREMS:
            title, rest = self._heading(div.children)
            if typed := div.values.get("title") or div.values.get("name"):
                title, rest = self._text(parse(typed, inline=True).children), div.children
            content = self._blocks(rest, stepwise)
            yield self._around("theorem", div.line, content, text=title, name=_THEOREMS[div.name])
        else:
            yield from self._blocks(div.children, div.name == "incremental" if div.name else stepwise)

    def _said(self, nodes: list[Node]) -> list[str]:
        """The words between the pauses of some notes. A paragraph or an item ends a sentence."""
        before = self._step, self._is_used, self._is_bare, self._cited
        self._step, self._is_used, self._cited = 1, True, []
        parts: list[str] = []
        for is_pause, run in groupby(nodes, lambda node: getattr(node, "type", "") == "pause"):
            if is_pause:  # two in a row leave a step silent, and so does one at the start
                parts += [""] * (len([*run]) - bool(parts))
                continue
            lines = [as_markup(block.text) for block in walk(self._blocks([*run], False)) if block.text]
            ended = [line + "." * bool(re.search(r"[\w$})]$", line)) for line in lines[:-1]]
            parts.append(" ".join(ended + lines[-1:]))
        self._step, self._is_used, self._is_bare, self._cited = before
        return parts

    def _columns(self, div: Div, stepwise: bool) -> list[Block]:
        columns = []
        for node in div.children:
            if isinstance(node, Div) and node.name == "column":
                width = self._part(node.values.get("width"), 1728, node.line)
                columns.append(
                    self._around("column", node.line, self._blocks(node.children, stepwise), width=width)
                )
            elif strays := self._blocks([node], stepwise):
                columns += [self._around("column", stray.line, [stray]) for stray in strays]
        return _shared(columns)

    def _items(self, node: SyntaxTreeNode, stepwise: bool) -> Iterator[Block]:
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            if stepwise:
                self._next_part()
            marker = f"{number}." if node.type == "ordered_list" else "–" if node.level > 1 else "•"
            yield self._around(
                "item", _line_of(item), self._blocks(self.nested(item.children), stepwise), name=marker
            )

    def _row(self, row: SyntaxTreeNode) -> Block:
        self._line = _line_of(row)
        cells = (
            self._new(
                "cell",
                text=self._text(cell.children),
                name=str(cell.attrs.get("style", ":left")).partition(":")[2],
            )
            for cell in row.children
        )
        return self._around("row", self._line, cells)

    def _paragraph(self, nodes: Sequence[SyntaxTreeNode], stepwise: bool) -> Iterator[Block]:
        """Displayed formulas and images are blocks of their own, and images that meet stand side by side."""
        pictures: list[Block] = []
        apart = {"image": "image", "attributes": "image", "display": "display"}
        for kind, alike in groupby(nodes, lambda node: apart.get(node.type)):
            run, line = [*alike], self._line
            if kind == "image":
                pictures += map(self._picture, (node for node in run if node.type == "image"))
            elif kind == "display":
                yield from _side_by_side(pictures)
                yield from (block for node in run for block in self._display(node.content, stepwise))
            elif text := _trimmed(self._text(run)):
                yield from _side_by_side(pictures)
                yield self._new("paragraph", text=text)._replace(line=line)
        yield from _side_by_side(pictures)

    def _picture(self, node: SyntaxTreeNode) -> Block:
        with self.at():
            kind, name = self._locate(unquote(str(node.attrs["src"])))
        after = node.next_sibling
        values = attributes(after.content)[1] if after and after.type == "attributes" else {}
        width, height = self._part(values.get("width"), 1728), self._part(values.get("height"), 1080)
        return self._new(kind, name=name, text=self._text(node.children), width=width, height=height)

    def _part(self, typed: str | None, whole: float, line: int | None = None) -> float | None:
        """A length, as a part of the whole."""
        if typed is None:
            return None
        found = re.fullmatch(
            r"(\d*\.?\d+)\s*(%|\\(?:text|line|column)(?:width|height)|[a-z]*)", typed.strip()
        )
        units = _UNITS | {"%": whole / 100}
        if not found or not float(found[1]) or not (found[2] in units or found[2][0] == "\\"):
            with self.at(line):
                raise BadInput(f"expected a size such as 40%, not {typed!r:.40}")
        return min(float(found[1]) * units.get(found[2], whole) / whole, 1)

    def _display(self, latex: str, stepwise: bool) -> Iterator[Block]:
        span, line = self._formula(latex, display=True), self._line
        math = ElementTree.fromstring(span.mathml)
        if len(math):  # or it only defines macros
            if pauses := stepwise * len(rows_of(math)[1:]):
                self._next_part()
            block = self._new("formula", text=(span,), pauses=pauses)
            self._step += pauses
            yield block
        self._line = line + latex.count("\n")

    def _formula(self, latex: str, *, display: bool = False) -> Span:
        with self.at():
            return Span(latex, self.formulas.mathml(latex, display=display))

    def _text(self, nodes: Iterable[SyntaxTreeNode], style: Span = Span("")) -> Text:  # noqa: B008
        spans: list[Span] = []
        for node in nodes:
            match node.type:
                case "text":
                    spans.append(
                        style._replace(
                            text=re.sub(r"-{2,3}|\.{3}", lambda found: _DASHES[found[0]], node.content)
                        )
                    )
                case "code_inline":
                    spans.append(style._replace(text=node.content, code=True))
                case "softbreak" | "hardbreak":
                    spans.append(style._replace(text=" " if node.type == "softbreak" else "\n"))
                    self._line += 1
                case "formula" | "display":
                    edge = 0 if node.type == "display" else 1 if node.content[0] == "$" else 2
                    latex, mathml, *_ = self._formula(node.content[edge : len(node.content) - edge])
                    spans.append(style._replace(text=latex, mathml=mathml))
                    self._line += latex.count("\n")
                case "colour":
                    spans += self._text(node.children, style._replace(role=cast(Role, node.info)))
                case "link":
                    spans += self._text(node.children, style._replace(link=str(node.attrs["href"])))
                case "footnote_ref":
                    spans.append(self._cite(node.meta["id"]))
                case "unclosed":
                    with self.at():
                        raise BadInput("this $$ is not closed before the next blank line")
                case "image":
                    with self.at():
                        raise BadInput("an image cannot be in a heading, a table, a link or emphasis")
                case _:
                    flags: dict[str, Any] = {_STYLES[node.type]: True} if node.type in _STYLES else {}
                    spans += self._text(node.children, style._replace(**flags))
        return tuple(spans)

    def _cite(self, index: int) -> Span:
        """The mark for a footnote, which goes at the end of the slide."""
        mark = Span(str(index + 1), raised=True)
        if note := self.footnotes.pop(index, None):
            text = tuple(span for part in note.children for span in (Span(" "), *self._text(part.children)))
            self._cited.append(self._new("footnote", text=(mark, *text)))
        return mark


def _line_of(node: Node) -> int:
    return node.line if isinstance(node, Div) else node.map[0] + 1 if node.map else 0


def _trimmed(text: Text) -> Text:
    shown = [index for index, span in enumerate(text) if span.text.strip()]
    return text[shown[0] : shown[-1] + 1] if shown else ()


def _shared(columns: Sequence[Block]) -> list[Block]:
    """Those with no width share what is left, and the widths add up to 1."""
    given = [column.width for column in columns if column.width]
    rest = max((1 - sum(given)) / max(len(columns) - len(given), 1), 0.1)
    total = sum(column.width or rest for column in columns)
    return [column._replace(width=(column.width or rest) / total) for column in columns]


def _side_by_side(pictures: list[Block]) -> Iterator[Block]:
    """Takes the pictures out of the list."""
    if len(pictures) > 1:
        columns = [
            Block("column", each.line, each.step, children=(each._replace(width=None),), width=each.width)
            for each in pictures
        ]
        yield columns[0]._replace(kind="columns", children=(*_shared(columns),), width=None)
    else:
        yield from pictures
    pictures.clear()
