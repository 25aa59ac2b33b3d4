"""A lecture's PDF: what it says, where on the page, and in which fonts."""

import json
import re
import shutil
import subprocess
import sys
import unicodedata
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont
from PIL import Image
from pypdf import PdfReader

from duallyflat import BadInput
from duallyflat.diagrams.core.catalog import entry
from duallyflat.diagrams.core.markup import from_user
from duallyflat.diagrams.core.themes import THEMES
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures import handout
from duallyflat.pipeline.lectures.chapters import Chapter, TimedBeat
from duallyflat.pipeline.spec.lecture_options import CARD, LectureSpec
from duallyflat.pipeline.spec.video_options import Quality
from tests.support.lectures import AWKWARD, MANIFEST, TALK
from tests.support.painted import film_of
from tests.support.papers import small_font
from tests.support.projects import build, edit, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

A4, LETTER = (595.28, 841.89), (612, 792)


def chapter(title, *beats, name="own"):
    """Each beat is a caption and a speech."""
    made = [
        TimedBeat(number, range(1), from_user(text), said) for number, (text, said) in enumerate(beats, 1)
    ]
    return Chapter(name, from_user(title), "", made, Quality(16, 16, Fraction(1)))


def printed(*chapters, title="Week", **options):
    handout.write(LectureSpec((), **options), [chapter(title, name=CARD), *chapters], Path("out.pdf"))
    return PdfReader("out.pdf")


def squeezed(text):
    """Without spaces or the dots of the contents. Italic letters of formulas become plain ones."""
    return re.sub(r"\.{5,}", "", "".join(unicodedata.normalize("NFKC", text).split()))


def words_of(*pages):
    return squeezed("".join(page.extract_text() for page in pages))


def fonts_of(reader):
    return [font.get_object() for page in reader.pages for font in page["/Resources"]["/Font"].values()]


def colours_of(content):
    """Those that a page or a figure fills anything with."""
    fills = re.findall(rb"([\d.]+) ([\d.]+) ([\d.]+)\s+(?:rg|scn)\b", content.get_data())
    return {"#" + "".join(f"{round(255 * float(part)):02X}" for part in fill) for fill in fills}


def starts_of_text(page):
    found = []

    def visit(text, outer, inner, *_):
        if text.strip():
            found.append((inner[4] * outer[0] + outer[4], inner[5] * outer[3] + outer[5]))

    page.extract_text(visitor_text=visit)
    return found


@pytest.fixture
def built(in_empty_folder):
    write({"talk.py": TALK, "duallyflat.toml": MANIFEST})
    edit(
        "duallyflat.toml", '"Week one"', '"Week one"\nsubtitle = "Gaps"\nformats = ["pdf"]\nscript = "w.toml"'
    )
    write({"w.toml": f"[gap]\n2.speech = {json.dumps('Said aloud, and printed too.')}"})
    build("--only", "week")


def test_a_built_handout_is_vector_and_complete(built):
    reader, film = PdfReader("assets/week.pdf"), film_of("tangent-gap", {"probe": 2.5})
    said = words_of(*reader.pages)
    for text in (
        "Week one Gaps",
        "Three Colours Red, green and blue. 1 First red 3 Last blue",
        entry("tangent-gap").message,
        "The first panel shows",
        "probe = 2.5",
        "height above the tangent",
        unicode(film.caption(1)) + "Said aloud, and printed too.",
    ):
        assert squeezed(text) in said
    assert f"={film.topic.values['gap']:.3f}" in said.partition("printedtoo.")[2][:60]  # the beat's formula
    assert (reader.metadata.title, reader.metadata.subject) == ("Week one", "Gaps")
    assert reader.metadata.creation_date is None
    assert "a convex function, ψ." in unicode(film.notes(0)) and "aconvexfunction,ψ." in said  # not "psi"
    assert [mark.title for mark in reader.outline] == ["Three Colours", film.title]
    for page in reader.pages:
        assert page.mediabox[2:] == pytest.approx(A4, abs=0.01)
        assert not page.images
    for font in fonts_of(reader):
        assert {"/FontFile2", "/FontFile3"} & {*font["/DescendantFonts"][0]["/FontDescriptor"]}
    edit("w.toml", "aloud", "softly")
    assert "week.pdf" in stale()


@pytest.mark.slow
def test_a_cold_cache_gives_the_same_bytes(built, cache):
    shutil.rmtree(cache)
    build("--only", "week", "-o", "cold", "-j", "1")
    assert Path("cold/week.pdf").read_bytes() == Path("assets/week.pdf").read_bytes()


def test_long_text_flows_over_numbered_pages_inside_what_letter_can_print():
    speech = " ".join(f"word{number % 7} of many" for number in range(520))
    reader = printed(
        chapter("First", ("Caption", speech), ("x" * 300, "")), chapter("Second", ("End", "End"))
    )
    pages = [words_of(page) for page in reader.pages]
    assert len(pages) > 1
    assert all(page.endswith(str(number)) for number, page in enumerate(pages, 1))
    body = "".join(page[:-1] for page in pages)
    assert body == squeezed(
        f"Week Contents 1 First 1 2 Second {len(pages)} "
        f"1 First 1 Caption {speech} 2 {'x' * 300} 2 Second 1 End"
    )
    assert [reader.get_destination_page_number(mark) for mark in reader.outline] == [0, len(pages) - 1]
    links = [link["/Dest"][0] for link in reader.pages[0]["/Annots"]]  # an entry has several
    assert [page for page, _ in groupby(links)] == [
        reader.pages[0].indirect_reference,
        reader.pages[-1].indirect_reference,
    ]
    margin = A4[1] - LETTER[1] + 18
    for x, y in (start for page in reader.pages for start in starts_of_text(page)):
        assert 70 < x < A4[0] - 70
        assert margin < y < A4[1] - margin
    assert max(map(len, re.findall("x+", "".join(page.extract_text() for page in reader.pages)))) < 90


@pytest.mark.parametrize(
    "title",
    [
        "Convexity, duality and the theorem of Pythagoras",
        pytest.param(("Convexity, duality and the theorem of Pythagoras " * 5)[:200], marks=pytest.mark.slow),
        pytest.param("Donaudampfschiff" * 8, marks=pytest.mark.slow),
    ],
    ids=len,
)
def test_a_long_title_takes_lines_of_its_own(title):
    write({"talk.py": TALK, "duallyflat.toml": MANIFEST})
    edit("duallyflat.toml", '["colours", "gap"]', '["colours"]')
    edit("duallyflat.toml", '"Week one"', f'"{title}"\nsubtitle = "{"Long words " * 54}"\nformats = ["pdf"]')
    build("--only", "week")
    reader = PdfReader("assets/week.pdf")
    assert reader.metadata.title == title
    assert words_of(reader.pages[0]).startswith(squeezed(title) + "Longwords")
    heights = sorted({round(y, 1) for _, y in starts_of_text(reader.pages[0])}, reverse=True)
    starts = [min(x for x, y in starts_of_text(reader.pages[0]) if abs(y - at) < 1) for at in heights[:2]]
    assert starts == pytest.approx([70.87] * 2, abs=0.01)
    assert heights[0] - heights[1] > 24


@pytest.mark.parametrize("font", [None, "modern", "sans"])
def test_awkward_words_and_three_alphabets_stay_text(font):
    speech = f"{AWKWARD} Łódź, γεωμετρία, геометрия; $x$ \\e{{y}}"
    reader = printed(chapter(AWKWARD, ("Élan, ελαφρύ, ёж", speech)), title=AWKWARD, font=font)
    assert words_of(*reader.pages) == squeezed(f"{AWKWARD} 1 {AWKWARD} 1 Élan, ελαφρύ, ёж {speech} 1")
    assert reader.metadata.title == reader.outline[0].title == AWKWARD


def test_another_script_needs_a_font_that_has_it():
    told = chapter("Pictures", ("A", "A"), ("B", "A 図"))
    with pytest.raises(BadInput, match=r"own: beat 2: .*U\+56F3.*`font`"):
        printed(told)
    font = TTFont(small_font(Path("font.ttf")))
    for table in font["cmap"].tables:
        table.cmap |= {ord("図"): table.cmap[ord("X")]} if table.isUnicode() else {}
    font.save("own.ttf")
    reader = printed(told, font="own.ttf")
    assert "A図" in words_of(*reader.pages)
    assert "SmallMono" in {font["/BaseFont"].partition("+")[2] for font in fonts_of(reader)}


def test_invisible_characters_never_print_as_boxes():
    assert words_of(*printed(chapter("T", ("", "a \ufeff b"))).pages) == "Week1T1ab1"
    with pytest.raises(BadInput, match=r"U\+E000"):
        printed(chapter("T", ("", "a \ue000")))


def test_a_font_with_postscript_outlines_is_embedded():
    pen, names = T2CharStringPen(900, None), [".notdef", "arch"]
    pen.moveTo((100, 0))
    pen.curveTo((100, 800), (700, 800), (700, 0))
    pen.closePath()
    builder = FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord("図"): "arch"})
    builder.setupCFF("Arch", {}, dict.fromkeys(names, pen.getCharString()), {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (900, 100)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Arch", "styleName": "Regular", "psName": "Arch"})
    builder.setupOS2()
    builder.setupPost()
    builder.save("arch.otf")
    reader = printed(chapter("図"), font="arch.otf")
    assert words_of(*reader.pages) == "Week1図1"
    (own,) = (font for font in fonts_of(reader) if "+Arch" in font["/BaseFont"])
    assert "/FontFile3" in own["/DescendantFonts"][0]["/FontDescriptor"]


def with_formulas(*formulas):
    return chapter("T")._replace(beats=[TimedBeat(1, range(1), formulas=formulas)])


def test_formulas_have_their_colours_and_the_lecture_its_tags():
    told = with_formulas(r"$\e{a} = \m{\num{1,5}}$", r"$\e{a} = \m{\num{1,5}} \qquad b$")
    reader = printed(told, chapter("U"), language="pt-BR", author="Ana", date="2027")
    assert words_of(*reader.pages) == squeezed("Week Ana · 2027 Sumário 1 T 1 2 U 1 1 T 1 a=1,5 b 2 U 1")
    assert "1,5" in reader.pages[0].extract_text()
    assert {THEMES["light"]["e"], THEMES["light"]["m"]} <= colours_of(reader.pages[0].get_contents())
    assert (reader.metadata.author, reader.root_object["/Lang"]) == ("Ana", "pt-BR")


def test_a_formula_that_only_mathtext_reads_keeps_its_symbols():
    assert "x≤α" in words_of(*printed(with_formulas(r"$\mathdefault{x} \le \alpha$")).pages)


def test_a_formula_that_is_too_wide_is_made_to_fit():
    (page,) = printed(with_formulas("$" + "+".join(f"x_{{{index}}}" for index in range(40)) + "$")).pages
    assert "x39" in words_of(page)
    assert all(70 < x < A4[0] - 70 for x, _ in starts_of_text(page))


def test_it_is_set_without_matplotlib():
    program = r"""
import sys
from pathlib import Path
from duallyflat.pipeline.lectures.handout import Chapter, LectureSpec, TimedBeat, write
told = Chapter("a", r"Été, $\theta$", "", [TimedBeat(1, range(1), r"$\psi$", "Said")], None)
write(LectureSpec((), font="times"), [told, told], Path("out.pdf"))
print({"matplotlib", "manim", "numpy"} & {*sys.modules})
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


SLIDES = r"""
# Opening

::: incremental
- Costs $5 or $6, # < & @x \\
- second
:::

. . .

::: {.theorem title="Bayes"}
$$\e{p} = \frac{u}{v}$$
:::

::: notes
Said of $\theta$.

. . .

Said second.

. . .

Said last.
:::

# Cases $\begin{cases} y \\ z \end{cases}$

| left | right |
|------|-------|
| one  | two   |

```python
total = #1
```

# Pictures

![A photo](photo.png) ![A figure](gap)

# Pictures

More.
"""


def test_slides_flow_as_text_with_their_notes_images_and_figures():
    manifest = """
        [assets.gap]
        topic = "tangent-gap"
        panels = [2]
        formats = []
        [lectures.week]
        chapters = ["talk.md"]
        formats = ["pdf"]
        theme = "dark"
        language = "de"
        script = "w.toml"
    """
    write({"talk.md": SLIDES, "duallyflat.toml": manifest, "w.toml": '[talk]\n2.speech = "Its $own$."'})
    Image.new("RGB", (60, 40), "red").save("photo.png")
    build()
    reader = PdfReader("assets/week.pdf")
    (page,), said = reader.pages, words_of(*reader.pages)
    assert said.startswith(
        squeezed(
            r"""week 1 Opening • Costs $5 or $6, # < & @x \ • second Said of θ. Its $own$.
            Satz (Bayes) p = u v Said last. Cases"""
        )
    )
    assert squeezed("left right one two total = #1 Pictures A photo") in said
    assert "heightabovethetangent" in said and "Dψ[θ:θ0]" in said and said.endswith("AfigureMore.1")
    assert [mark.title for mark in reader.outline[1]][1:] == ["Pictures"]
    assert [each.image.size for each in page.images] == [(60, 40)]
    (figure,) = (each for each in page["/Resources"]["/XObject"].values() if each["/Subtype"] == "/Form")
    assert THEMES["light"]["gap"] in colours_of(figure) and THEMES["dark"]["gap"] not in colours_of(figure)
    Image.new("RGB", (60, 40), "blue").save("photo.png")
    assert "week.pdf" in stale()
