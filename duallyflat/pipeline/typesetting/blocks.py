"""The blocks of slides as Typst content, for a slide and for the handout alike.

`blocks.typ` has their look. The template before it says how they are stepped, placed and fitted.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path

from duallyflat.errors import blame
from duallyflat.pipeline.spec.slides import Block, Slide, Span, Text, walk
from duallyflat.pipeline.typesetting import pictures
from duallyflat.pipeline.typesetting.code import Code, call, code, joined
from duallyflat.pipeline.typesetting.mathematics import equation
from duallyflat.pipeline.typesetting.text import content
from duallyflat.pipeline.typesetting.typesetter import Typesetter

VIEW = Code("view")  # on a slide, the step that is shown and the room for pictures
_WORD = re.compile(r"[^\s/\u2e80-\uffff-]+")  # lines break at slashes, hyphens and in East Asian scripts


class Blocks:
    """Those of one chapter, which errors call `shown`. `files` are its images and figures, by name."""

    def __init__(
        self, typesetter: Typesetter, files: Mapping[str, Path], shown: str, phrase: Callable[[str], str]
    ) -> None:
        self._typesetter, self._files, self._shown, self._phrase = typesetter, files, shown, phrase
        self.pictures: dict[str, tuple[str, str | None]] = {}  # the name of each one's copy, and its backing
        self._numbers = count()

    def check(self, slide: Slide) -> None:
        texts = [(slide.line, slide.title), *((each.line, each.text) for each in walk(slide.blocks))]
        for line, text in texts:
            with blame(f"{self._shown}:{line}"):
                self._typesetter.check_spans(text)

    def content(self, blocks: Sequence[Block]) -> Code:
        return joined(map(self._block, blocks))

    def _block(self, block: Block) -> Code:
        number = next(self._numbers)
        if block.kind == "row":
            return code([*map(self._block, block.children)])
        if block.kind == "cell":
            return call("cell", number, content(block.text))
        if block.kind in ("image", "figure"):
            return call("step", VIEW, block.step, self._picture(block, number))
        body = self._body(block)
        if block.kind in ("paragraph", "heading") and (parts := unbroken(block.text)):
            body = call("within", VIEW, block.line, parts, body)
        return call("step", VIEW, block.step, call("placed", number, body, kind=block.kind))

    def _body(self, block: Block) -> Code:
        match block.kind:
            case "paragraph":
                return content(block.text)
            case "heading" | "footnote":
                return call(f"own-{block.kind}", content(block.text))
            case "formula":
                with blame(f"{self._shown}:{block.line}"):
                    formula = equation(
                        block.text[0].mathml,
                        lambda row, part: call("step", VIEW, block.step + min(row, block.pauses), part),
                    )
                return call("whole", VIEW, block.line, formula)
            case "code":
                return call("listing", VIEW, block.line, block.text[0].text, block.name or None)
            case "item":
                return call("item", block.name, self.content(block.children))
            case "quote":
                return call("quotation", self.content(block.children))
            case "theorem":
                name = self._phrase(block.name) if block.name else None
                with blame(f"{self._shown}:{block.line}"):
                    self._typesetter.check(name or "")
                title, inside = content(block.text) if block.text else None, self.content(block.children)
                if block.name == "Proof":
                    last = max(each.step + each.pauses for each in walk([block]))
                    return call("proof", name, title, inside, call("step", VIEW, last, Code("qed")))
                return call("theorem", name, title, inside)
            case "columns":
                widths = [column.width for column in block.children]
                has_pictures = any(each.kind in ("image", "figure") for each in walk([block]))
                return call("beside", widths, [*map(self._block, block.children)], has_pictures)
            case "table":
                cells = tuple(span for each in walk(block.children) for span in each.text)
                sides = [cell.name for cell in block.children[0].children]
                return call(
                    "ruled",
                    VIEW,
                    block.line,
                    sides,
                    unbroken(cells, 1),
                    [*map(self._block, block.children)],
                )
        return self.content(block.children)

    def _picture(self, block: Block, number: int) -> Code:
        is_figure = block.kind == "figure"
        if block.name not in self.pictures:
            with blame(f"{self._shown}:{block.line}: {block.name}"):
                name = pictures.placed(self._files[block.name], self._typesetter)
                behind = None if is_figure else pictures.backing(name, self._typesetter)
            self.pictures[block.name] = name, behind
        caption = content(block.text) if block.text else None
        return call(
            "picture",
            VIEW,
            number,
            *self.pictures[block.name],
            is_figure,
            block.width,
            block.height,
            caption,
        )


def unbroken(text: Text, shortest: int = 10) -> list[Code]:
    """What no line break can narrow: each formula, and the longest word if it has so many letters."""
    words = (
        span._replace(text=word) for span in text if not span.mathml for word in _WORD.findall(span.text)
    )
    longest = max(words, key=lambda word: len(word.text), default=Span(""))
    parts = [span for span in text if span.mathml] + [longest] * (len(longest.text) >= shortest)
    return [content((part,)) for part in parts]
