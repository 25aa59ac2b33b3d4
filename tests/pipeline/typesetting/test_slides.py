"""Slides as Typst sets them."""

import io
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from duallyflat.diagrams.core.themes import THEMES
from duallyflat.errors import BadInput
from duallyflat.pipeline.spec.slides import page_of, walk
from tests.support.painted import rgb
from tests.support.slides import pages, pictures

pytestmark = pytest.mark.usefixtures("in_empty_folder")

BACKGROUND = rgb(THEMES["dark"]["background"])
STEPS = r"""
    # Steps

    ::: incremental
    1. one $\frac12$
    2. two

    $$\begin{aligned} f &= x \\ \text{longer} &\le \int_0^1 \frac{a}{b} \\ &= 0 \end{aligned}$$
    :::

    . . .

    ::: proof
    Done.
    :::
"""


def ink(picture):
    return (picture != BACKGROUND).any(axis=-1)


def has(picture, colour):
    return (np.abs(picture - rgb(colour)).max(axis=-1) < 8).any()


def text_of(source, **changes):
    return PdfReader(io.BytesIO(pages(source, **changes).pdf())).pages[-1].extract_text()


@pytest.mark.parametrize("size", [(640, 360), (360, 640), (854, 480), (96, 54)])
def test_a_step_adds_to_the_page_and_moves_nothing(size):
    steps = pictures(STEPS, size=size)
    assert [each.shape[1::-1] for each in steps] == [size] * 6
    for before, after in pairwise(steps):
        assert ink(after).sum() > ink(before).sum()
        assert min(size) < 360 or (after == before)[ink(before)].all()


def test_each_block_has_the_box_that_its_ink_is_in():
    (slide,) = pages(STEPS).measured()
    steps, scale = pictures(STEPS), 640 / page_of((640, 360))[0]
    for block in (each for each in walk(slide.blocks) if each.step > 1):
        rows, columns = np.nonzero(ink(steps[block.step - 1]) & ~ink(steps[block.step - 2]))
        left, top, width, height = scale * np.array(block.box)
        if block.kind != "paragraph":  # it appears with its item's marker, or its proof's name
            assert left - 2 <= columns.min() and columns.max() <= left + width + 2
            assert top - 5 <= rows.min() and rows.max() <= top + height + 5


@pytest.mark.parametrize(
    "body", [r"\gap{MM}", r"$\gap{\blacksquare}$", r"$\text{a \gap{MM}}$", "```python\ndef MM(): 0\n```"]
)
def test_colours_come_from_the_theme_and_the_lecture(body):
    (picture,) = pictures(body, size=(1920, 1080), theme="light", colours=(("gap", "#FF0000"),))
    assert has(picture, "#FF0000") and (picture[0, 0] == 255).all()


@pytest.mark.parametrize(
    ("latex", "symbols"),
    [
        (r"\begin{cases} 1 & \text{déjà $x$} \\ 2 & \text{sinon} \end{cases}", "1déjà𝑥2sinon"),
        (r"\begin{bmatrix} a, b & c \end{bmatrix}", "[𝑎,𝑏𝑐]"),
        (r"\DeclareMathOperator*{\am}{arg\,min} \newcommand{\R}{\mathbb{R}} \am_{\R}", "argminℝ"),
        (r"\binom{n}{k} \bigl( x \bigr) \left\| y \right\|", "(𝑛𝑘)(𝑥)‖𝑦‖"),
        (r"\underbrace{a}_{\text{b}} \sqrt[3]{c} \boxed{d} \hat e \xrightarrow{f}", "𝑎b3𝑐𝑑𝑒𝑓"),
        (r"\sum_{\substack{i \\ j}} \begin{array}{c|l} 1 & 2 \\ \hline 3 & 4 \end{array} 50%", "∑𝑖𝑗123450%"),
    ],
)
def test_a_formula_has_all_its_symbols(latex, symbols):
    found = list(text_of(f"$${latex}$$"))
    for symbol in symbols:
        found.remove(symbol)
    assert not any(char.isalnum() for char in found)


def test_columns_stand_side_by_side_unless_the_page_is_upright():
    source = "::: columns\n::: column\na\n:::\n::: column\nb\n:::\n:::"
    wide, upright = (
        np.array([each.box for each in walk(pages(source, size=size).measured()[0].blocks) if each.text])
        for size in ((640, 360), (360, 640))
    )
    assert wide[0, 1] == wide[1, 1] and wide[1, 0] > 960
    assert upright[0, 0] == upright[1, 0] and upright[1, 1] > upright[0, 1]


def test_no_text_runs_as_typst():
    Path("secret").write_text("leaked")
    attack = '"); #read("../secret") ]#panic() \\u{41}'
    text = text_of(f'`{attack}`\n\n```\n{attack}\n```\n\n$\\text{{"+panic()+"}}$')
    assert text.count(attack) == 2 and "+panic()+" in text


def test_a_slide_shrinks_a_little_and_stays_inside_the_margins():
    sizes = [pages("# A\n\n" + "- word\n" * count).measured()[0].size for count in (3, 11, 13)]
    assert sizes[0] == 48 > sizes[1] > sizes[2] >= 36
    rows, columns = np.nonzero(ink(pictures("# A\n\n" + "- word\n" * 13)[0]))
    assert rows.min() >= 18 and rows.max() <= 344 and columns.min() >= 31 and columns.max() <= 609


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("- word\n" * 16, "3: this slide is too full"),
        ("a\n\n$$" + "x+" * 60 + "x$$", "7: this is too wide"),
        ("```\n" + "x = 1; " * 20 + "\n```", "5: this is too wide"),
        ("x" * 150, "5: this is too wide"),
        ("|" + "aaaaaaaaa|" * 12 + "\n|" + "-|" * 12, "5: this is too wide"),
        ("数学", "5: no font has '数'"),
        ("![](junk.png)", "5: junk.png: it is not a PNG"),
        ("![](junk.svg)", "5: junk.svg: failed to parse SVG"),
    ],
)
def test_what_cannot_be_read_names_its_line(body, error):
    for name in ("junk.png", "junk.svg"):
        Path(name).write_text("<")
    with pytest.raises(BadInput, match=re.escape(f"talk.md:{error}")):
        pages(f"# Fine\n\n# Not\n\n{body}").measured()


def test_a_photograph_is_turned_as_its_camera_says():
    photo, exif = Image.new("RGB", (40, 20), "blue"), Image.Exif()
    photo.paste("red", (0, 0, 20, 20))
    exif[0x0112] = 6  # its left side is the top
    photo.save("photo.png", "JPEG", exif=exif, quality=100)  # its extension is wrong, too
    (picture,) = pictures("![](photo.png)")
    rows, columns = np.nonzero(ink(picture))
    assert np.ptp(rows) == pytest.approx(2 * np.ptp(columns), abs=3)
    assert picture[90, 320].argmax() == 0 and picture[270, 320].argmax() == 2


@pytest.mark.parametrize(("colour", "behind"), [("black", "light"), ("yellow", "dark")])
@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.webp", "a.svg"])
def test_a_transparent_image_is_backed_only_if_it_would_be_lost(name, colour, behind):
    if name.endswith("svg"):
        shape = f'<rect width="10" height="20" fill="{colour}"/>'
        Path(name).write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20">{shape}</svg>')
    else:
        (image := Image.new("RGBA", (20, 20))).paste(colour, (0, 0, 10, 20))
        image.save(name)
    assert (pictures(f"![]({name})")[0][180, 420] == rgb(THEMES[behind]["background"])).all()


def test_a_font_file_sets_the_words():
    import matplotlib

    font = f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSerif.ttf"
    (page,) = PdfReader(io.BytesIO(pages("words", font=font).pdf())).pages
    assert ["DejaVuSerif" in each["/BaseFont"] for each in page["/Resources"]["/Font"].values()] == [True]
