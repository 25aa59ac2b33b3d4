"""A Markdown file as a chapter: its title block, and where each slide starts."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml
from markdown_it.tree import SyntaxTreeNode

from duallyflat.diagrams.core.markup import from_user, literal
from duallyflat.errors import BadInput
from duallyflat.pipeline.markdown.blocks import Div, Locate, Node, Reader
from duallyflat.pipeline.markdown.spans import as_markup
from duallyflat.pipeline.markdown.syntax import parse
from duallyflat.pipeline.spec.slides import SlideOptions

MOST_BYTES, MOST_STEPS = 500_000, 1000
_YAML = re.compile(r"\s*---[ \t]*\n(?=[\w\"'-]+[ \t]*:)(.*?\n)(?:---|\.\.\.)[ \t]*(?=\n|\Z)", re.DOTALL)
_PERCENT = re.compile(r"%(.*)(?:\n%.*){0,2}")  # Pandoc's older title block
_UNSEEN = ("comment", "macros", "footnote_block")


def read(path: Path, shown: str, locate: Locate) -> SlideOptions:
    """`shown` is what errors call the file."""
    if path.stat().st_size > MOST_BYTES:
        raise BadInput(f"{shown} is past the limit of {MOST_BYTES // 1000} kB; split it")
    try:
        source = unicodedata.normalize("NFC", path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BadInput(f"{shown}:{line}: this is not UTF-8; save the file as that") from None
    reader = Reader(shown, locate)
    if found := re.search(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]", source):
        with reader.at(source.count("\n", 0, found.start()) + 1):
            raise BadInput(f"it holds the control character U+{ord(found[0]):04X}; delete it")
    facts, source = _title_block(source, reader)
    tree = parse(source)
    reader.footnotes = {each.meta["id"]: each for each in tree.walk() if each.type == "footnote"}
    slides = [slide for nodes in _split(reader.nested(tree.children)) if (slide := reader.slide(nodes))]
    if not slides:
        raise BadInput(f"{shown} has no slides; start one with a heading, as in `# Outline`")
    if (steps := sum(len(slide.notes) for slide in slides)) > MOST_STEPS:
        raise BadInput(f"{shown} has {steps} steps, and the limit is {MOST_STEPS}; split it")
    usual = next((as_markup(slide.title) for slide in slides if slide.title), literal(path.stem))
    title, message = (from_user(str(facts.get(key, ""))) for key in ("title", "subtitle"))
    return SlideOptions(tuple(slides), title or usual, message)


def _title_block(source: str, reader: Reader) -> tuple[dict[str, Any], str]:
    """Its values, and the source with blank lines in its place."""
    if found := _YAML.match(source):
        try:
            facts = yaml.load(found[1], yaml.BaseLoader)  # which makes only text, lists and tables
        except yaml.MarkedYAMLError as error:
            first = source.count("\n", 0, found.start(1)) + 1
            with reader.at(first + (error.problem_mark.line if error.problem_mark else 0)):
                raise BadInput(f"the title block is not YAML: {error.problem}; try quotation marks") from None
    elif found := _PERCENT.match(source):
        facts = {"title": found[1]}
    else:
        return {}, source
    facts = facts if isinstance(facts, dict) else {}
    preamble = facts.get("header-includes", "")
    for each in preamble if isinstance(preamble, list) else [preamble]:
        for node in parse(str(each)).children:
            with reader.at(1):
                reader.formulas.mathml(node.content if node.type == "macros" else "")
    return facts, "\n" * found[0].count("\n") + source[found.end() :]


def _split(nodes: list[Node]) -> Iterator[list[Node]]:
    """# and ## start slides. So do lower headings, down to the highest that has content right under it."""
    seen = [each for each in nodes if not (each.is_notes if isinstance(each, Div) else each.type in _UNSEEN)]
    above_content = (_level(one) for one, after in pairwise(seen) if not (_level(after) or _is_rule(after)))
    level = max(2, min(filter(None, above_content), default=6))
    slide: list[Node] = []
    for node in nodes:
        if _is_rule(node) or 0 < _level(node) <= level:
            yield slide
            slide = []
        slide += [] if _is_rule(node) else [node]
    yield slide


def _level(node: Node) -> int:
    return int(node.tag[1]) if isinstance(node, SyntaxTreeNode) and node.type == "heading" else 0


def _is_rule(node: Node) -> bool:
    return isinstance(node, SyntaxTreeNode) and node.type == "hr"
