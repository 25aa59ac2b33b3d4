"""Markdown slides as editable PowerPoint slides."""

import io
import re
import shutil
import subprocess
from contextlib import chdir
from itertools import combinations
from zipfile import ZipFile

import pytest
from lxml import etree
from PIL import ExifTags, Image
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pypdf import PdfReader

from duallyflat.pipeline.lectures.pptx.elements import NAMESPACES, SCHEME, tag
from duallyflat.pipeline.lectures.pptx.equations import Equation
from duallyflat.pipeline.lectures.pptx.linear import pieces
from duallyflat.pipeline.markdown.formulas import Formulas
from tests.support.projects import build, write

pytestmark = pytest.mark.xdist_group("pptx")

SLIDES = r"""
    # Lists & <b> \_x000D\_

    Some **bold**, \e{blue}, [a link](https://example.org/?a=1&b=2) and [none](http://:x).

    ::: incremental
    3. Three
       - Inside
    4. Four
    :::

    ::: notes
    First.

    . . .

    Second.
    :::

    # Mathematics

    ::: {.theorem title="Bayes"}
    Take $\theta_0 < 1$ here.
    :::

    ::: incremental
    $$\begin{aligned} a &= b \\ &= c \end{aligned}$$
    :::

    # Table

    | Name | Size |
    |:--|--:|
    | Gaussian | 2 |

    . . .

    ```python
    def f():

        return "s"
    ```

    # Pictures

    ![A wide one](wide.png) ![](turned.jpg)
"""
MANIFEST = """
    [lectures.week]
    size = "96x54"
    fps = 2
    language = "fr"
    colours = { e = "#123456" }
    chapters = ["talk.md"]
    formats = ["pptx"]
"""


def built(folder):
    with chdir(folder):
        write({"talk.md": SLIDES, "duallyflat.toml": MANIFEST})
        Image.new("RGB", (40, 20), "red").save("wide.png")
        (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
        Image.new("RGB", (40, 20), "blue").save("turned.jpg", exif=exif)
        build()
    return folder / "assets/week.pptx"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return built(tmp_path_factory.mktemp("pptx"))


@pytest.fixture(scope="module")
def slides(file):
    return [*Presentation(file).slides][1:]


def clicks(slide):
    """The shape, and any paragraph of it, that each click shows."""
    return [
        [
            (int(each.get("spid")), *(int(p.get("st")) for p in each.iter("{*}pRg")))
            for each in click.iter("{*}spTgt")
        ]
        for click in slide.element.xpath("//p:cTn[@nodeType='mainSeq']/p:childTnLst/p:par")
    ]


def test_text_is_in_placeholders_with_levels_numbers_and_styles(slides):
    title, body = slides[0].placeholders
    assert title.text == "Lists & <b> _x000D_"
    assert not any("_x000D_" in run for run in slides[0].element.xpath("//a:t/text()"))
    paragraphs = body.text_frame.paragraphs
    assert [(each.text, each.level) for each in paragraphs] == [
        ("Some bold, blue, a link and none.", 0),
        ("Three", 0),
        ("Inside", 1),
        ("Four", 0),
    ]
    assert body.element.xpath(".//a:buAutoNum/@startAt | .//a:buChar/@char") == ["3", "–", "3"]
    runs = {run.text: run for run in paragraphs[0].runs}
    assert runs["bold"].font.bold and runs["blue"].font.color.theme_color.xml_value == "accent1"
    assert runs["a link"].hyperlink.address == "https://example.org/?a=1&b=2"
    assert runs["none"].hyperlink.address is None
    assert set(slides[0].element.xpath("//a:r/a:rPr/@lang")) == {"fr"}
    assert slides[0].notes_slide.notes_text_frame.text == "First.\nSecond."


def test_each_pause_is_a_click(slides):
    body = slides[0].placeholders[1].shape_id
    assert clicks(slides[0]) == [[(body, 1)], [(body, 2)], [(body, 3)]]
    lines = slides[1].element.xpath("//*[local-name()='Choice']//p:cNvPr[starts-with(@name, 'Equation')]/@id")
    assert clicks(slides[1]) == [[(int(line),)] for line in lines] and len(lines) == 2
    assert clicks(slides[2]) == [[(each.shape_id,) for each in [*slides[2].shapes][-2:]]]
    assert clicks(slides[3]) == []
    ids = slides[1].element.xpath("//p:cTn/@id")
    assert len(set(ids)) == len(ids)


def test_a_formula_is_an_equation_with_a_fallback(slides):
    (native, fallback), *lines = slides[1].element.iter("{*}AlternateContent")
    assert "".join(each.text for each in native.find(".//{*}oMath").iter("{*}t")) == "θ0<1"
    assert "".join(each.text for each in fallback.iter("{*}t")) == "Théorème (Bayes)Take θ0\xa0<\xa01 here."
    for (native, fallback), shown in zip(lines, ("a=b", "=c"), strict=True):
        seen = (each for each in native.iter("{*}phant") if each.find(".//{*}show").values() == ["on"])
        assert "".join(text for each in seen for text in each.itertext()) == shown
        picture = slides[1].part.related_part(fallback.find(".//{*}blip").values()[0])
        _, top, _, bottom = (image := Image.open(io.BytesIO(picture.blob))).getbbox()
        assert bottom < image.height / 2 if shown == "a=b" else top > image.height / 2


def test_tables_code_and_pictures(file, slides):
    _, table, _, code = slides[2].shapes
    assert [[cell.text for cell in row.cells] for row in table.table.rows] == [
        ["Name", "Size"],
        ["Gaussian", "2"],
    ]
    assert table.element.xpath(".//a:pPr/@algn") == ["l", "r"] * 2
    assert table.table.columns[0].width > table.table.columns[1].width
    assert code.text == 'def f():\n\n    return "s"'
    assert code.element.xpath(".//a:r[a:t='def']//a:schemeClr/@val") == ["accent1"]
    _, wide, caption, turned = slides[3].shapes
    assert slides[3].element.xpath("//p:pic//@descr") == [caption.text, "turned"]
    assert wide.image.blob == (file.parent.parent / "wide.png").read_bytes()
    assert wide.width / wide.height == pytest.approx(2, abs=0.01)
    assert turned.height / turned.width == pytest.approx(2, abs=0.01)
    assert turned.image.size[1] / turned.image.size[0] == pytest.approx(2, abs=0.01)
    for a, b in combinations(slides[3].shapes, 2):
        assert a.left + a.width <= b.left or a.top + a.height <= b.top


def test_a_new_slide_takes_the_look_of_the_lecture(file):
    master = Presentation(file).slide_master
    theme = etree.fromstring(master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)
    slots = {etree.QName(each).localname: each[0].get("val") for each in theme.find(".//{*}clrScheme")}
    mapped = master.element.find("{*}clrMap")
    assert [slots[mapped.get(name)] for name in ("bg1", "tx1", "accent1")] == ["101318", "F2F2F2", "123456"]
    assert theme.find(".//{*}minorFont/{*}latin").get("typeface") == "Latin Modern Roman"


def outline(element):
    """An equation's structure, with its options but not its fonts."""
    name, value = etree.QName(element).localname, "".join(element.values())
    inside = "".join(outline(each) for each in element if not re.search("ctrlPr|main}rPr", each.tag))
    if name in ("t", "r", "oMath") or name.endswith("Pr"):
        return element.text or inside
    return f"{name}={value} " if value else f"{name}({inside})"


@pytest.mark.parametrize(
    ("latex", "native", "plain"),
    [
        (r"\hat x_1", "sSub(e(acc(chr=\u0302 e(x)))sub(1))", "x\u03021"),
        (r"\frac{a+b}{c}", "f(num(a+b)den(c))", "(a+b)/c"),
        (r"\sqrt[3]{x}", "rad(deg(3)e(x))", "3√x"),
        (r"\int_0 f", "nary(chr=∫ limLoc=subSup supHide=on sub(0)sup()e(f))", "∫0f"),
        (r"\sum_i^n x", "nary(chr=∑ limLoc=subSup sub(i)sup(n)e(x))", "∑inx"),
        (r"a\&b", "alit()sty=p &b", "a&b"),
        (r"p_{x_0}", "sSub(e(p)sub(sSub(e(x)sub(0))))", "px₀"),
        (r"\mathrm{KL}<\text{a\&b}", "sty=p KL<nor()a&b", "KL < a&b"),
        (r"\overline{a}", "bar(pos=top e(a))", "a\u0305"),
        (r"\begin{aligned}a&=b\\&=c\end{aligned}", "eqArr(e(a&=b)e(&=c))", "a = b;  = c"),
        (
            r"\begin{cases}1\\2\end{cases}",
            "d(begChr={ endChr()e(m(mcs(mc(count=1 mcJc=left ))mr(e(1))mr(e(2)))))",
            "{1; 2",
        ),
    ],
)
def test_formulas_keep_their_structure(latex, native, plain):
    mathml = Formulas().mathml(latex)
    xml = tag("root", Equation(2000, "tx1", SCHEME).of(mathml), **NAMESPACES, **{"xmlns:a14": "a14"})
    assert outline(etree.fromstring(xml)[0][0]).replace("\xa0", " ") == native
    assert "".join(each.text for each in pieces(mathml)).replace("\xa0", " ") == plain


def test_a_colour_reaches_all_that_is_inside_it():
    xml = Equation(2000, "tx1", SCHEME).of(Formulas().mathml(r"a\m{\frac{b}{c}}\e{\sum d}"))
    assert re.findall(r'schemeClr val="(\w+)"', xml) == ["tx1", *["accent2"] * 3, *["accent1"] * 2]


@pytest.mark.slow
def test_a_build_elsewhere_gives_the_same_bytes(file, tmp_path):
    assert built(tmp_path).read_bytes() == file.read_bytes()
    with ZipFile(file) as package:
        assert sum(name.endswith(".mp4") for name in package.namelist()) == 1  # the title card's


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_shows_the_mathematics(file, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", file], cwd=tmp_path, check=True)
    page = PdfReader(tmp_path / "week.pdf").pages[2]
    assert "Takeθ0<1here." in "".join(page.extract_text().split())
    assert [operator for _, operator in page.get_contents().operations].count(b"Do") == 2
