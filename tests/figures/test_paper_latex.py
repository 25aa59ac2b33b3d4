"""Figures set and included by a real LaTeX. All are slow, and skipped without one."""

import re
import subprocess

import pytest
from pypdf import PdfReader

import duallyflat
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.writers.figure_files import write_function, write_topic
from tests.support.cases import MORE, PLAIN, TOPICS, TYPED, USUAL, each
from tests.support.layout_check import figure_faults
from tests.support.papers import ICML, fonts_of, losses, needs_tex


@pytest.mark.slow
@needs_tex
@pytest.mark.parametrize("venue", ["icml", "aistats", "beamer"])
@each(PLAIN + TYPED + USUAL[1::6] + MORE[::7])
def test_usetex_embeds_type_1_and_keeps_labels_clear(made, topic, params, venue):
    assert set(fonts_of(made(topic, "pdf", FigureOptions(venue, usetex=True), **params)).values()) == {
        "/Type1"
    }
    assert figure_faults(duallyflat.figure(topic, venue=venue, usetex=True, **params)) == []


def compiled(folder, preamble, body):
    """The text of the paper, which pdflatex must set with no box even slightly overfull."""
    source = rf"{preamble}\usepackage{{graphicx}}\graphicspath{{{{assets/}}}}\hfuzz=0.001pt"
    (folder / "paper.tex").write_text(f"{source}\n\\begin{{document}}\n{body}\n\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    for _ in range(2):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(r"Overfull.*|Float too large.*|.*undefined.*|.*multiply.*", done.stdout)
    return "".join(page.extract_text() for page in PdfReader(folder / "paper.pdf").pages)


def require(file):
    if subprocess.run(["kpsewhich", file], capture_output=True).returncode:
        pytest.skip(f"needs {file}")


@pytest.mark.slow
@needs_tex
@pytest.mark.parametrize(
    ("venue", "document"),
    [
        ("icml", "article"),
        ("ieee", "IEEEtran"),
        ("lncs", "llncs"),
        *((venue, "article") for venue in ("240pt", "article", "mdpi")),
    ],
)
def test_a_paper_compiles_with_no_overfull_box(tmp_path, venue, document):
    require(f"{document}.cls")
    preamble = {
        "icml": r"\documentclass[twocolumn]{article}\textwidth=6.75in\columnsep=0.25in\textheight=9in",
        "mdpi": r"\documentclass{article}\textwidth=13.86cm\textheight=9in",
        "240pt": r"\documentclass{article}\textwidth=240pt",
    }.get(venue, rf"\documentclass{{{document}}}")
    cases = [
        *PLAIN,
        ("pythagoras", {"family": "categorical", "tilt": 20}),
        ("tangent-gap", {"potential": "x²+π·exp(x)" + "+x^4/4" * 12, "domain": "x ≥ −3", "base": 1e-09}),
    ]
    (tmp_path / "assets").mkdir()
    body = ""
    for width in ("column", "full"):
        for number, (topic, params) in enumerate(cases):
            stem = f"{width}{number}"
            for kind in ("pdf", "tex"):
                write_topic(
                    topic, params, FigureOptions(venue, width), kind, tmp_path / f"assets/{stem}.{kind}", stem
                )
            body += rf"See \ref{{fig:{stem}}}.\input{{assets/{stem}}}\clearpage "
    assert compiled(tmp_path, preamble, body).count("softplus") == 4


@pytest.mark.slow
@needs_tex
@pytest.mark.parametrize("topic", TOPICS)
def test_a_slide_holds_a_title_the_figure_and_its_caption(tmp_path, topic):
    require("beamer.cls")
    for kind in ("pdf", "tex"):
        write_topic(topic, {}, FigureOptions("beamer"), kind, tmp_path / f"shown.{kind}", "shown")
    body = r"\begin{frame}{Title}\input{shown}\end{frame}"
    assert "Parameters" in compiled(tmp_path, r"\documentclass[aspectratio=169]{beamer}", body)


@pytest.mark.slow
@needs_tex
def test_any_name_and_caption_compile(tmp_path):
    stems = [
        "two words",
        "two  gaps",
        "Zoë's",
        "図",
        "a_b",
        "50%",
        "#1",
        "a&b",
        "$5",
        "~a^^b",
        "v1.2",
        "[a],b=c",
    ]
    (tmp_path / "assets").mkdir()
    for number, stem in enumerate(stems):
        write_function(losses, ICML, "pdf", tmp_path / "assets" / f"{stem}.pdf", stem, None)
        write_function(losses, ICML, "tex", tmp_path / f"{number}.tex", stem, None)
    text = compiled(
        tmp_path, r"\documentclass{article}", "".join(rf"\input{{{n}}}" for n in range(len(stems)))
    )
    assert all(said in text for said in ("50%", "#1", "a&b", "$5", "[U+56F3]", "[a],b=c"))


@pytest.mark.slow
@needs_tex
def test_pgfplots_reads_the_csv(tmp_path):
    require("pgfplots.sty")
    write_topic("three-geodesics", {}, ICML, "csv", tmp_path / "paths.csv", "paths")
    plot = r"\addplot table[col sep=comma, x=ordinary.e.x, y=ordinary.e.y] {paths.csv};"
    body = rf"\begin{{tikzpicture}}\begin{{axis}}[unbounded coords=jump]{plot}\end{{axis}}\end{{tikzpicture}}"
    ticks = compiled(tmp_path, r"\documentclass{article}\usepackage{pgfplots}", body)
    assert "1.4" in "".join(ticks.split()).replace(":", ".")
