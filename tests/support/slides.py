"""Markdown as slides, and as their pages."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path
from textwrap import dedent

import numpy as np
from PIL import Image

from duallyflat.pipeline.config.slides import for_page, of_file
from duallyflat.pipeline.spec.phrases import BLOCKS
from duallyflat.pipeline.spec.slides import walk
from duallyflat.pipeline.typesetting.slides import Pages


def read(source):
    Path("talk.md").write_bytes(source if isinstance(source, bytes) else dedent(source).encode())
    return of_file("talk.md", Path.cwd(), None)[1].slides


def words(text):
    return "".join(f"${span.text}$" if span.mathml else span.text for span in text)


def shown(slide):
    """The words of each block that has any, with its step."""
    return [(words(block.text), block.step) for block in walk(slide.blocks) if block.text]


def pages(source, **changes):
    options = replace(read(source), size=(640, 360), phrases=tuple(zip(BLOCKS, BLOCKS, strict=True)))
    options, _ = for_page(replace(options, **changes))
    files = {path.name: path for path in Path().iterdir()}
    return Pages(options, files, "talk.md", Path(tempfile.mkdtemp(dir="..")))


def pictures(source, **changes):
    return [
        np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int) for png in pages(source, **changes).pngs()
    ]
