"""Markdown, as Pandoc's users type it, becomes slides, steps and notes."""

import re

import pytest

from duallyflat.errors import BadInput
from duallyflat.layout.plain import spoken
from duallyflat.pipeline.spec.slides import walk
from tests.support.slides import read, shown, words

pytestmark = pytest.mark.usefixtures("in_empty_folder")

TALK = r"""---
title: Duality in $\theta$
subtitle: "Week 3: convexity"
header-includes:
  - \newcommand{\half}{\frac{1}{2}}
---

# Part one

## First {#first .center}

a $\half$

### Aside

<!-- # not a slide

still hidden -->

b

---

c

## Last
"""


def test_headings_and_rules_start_slides_and_the_title_block_names_the_chapter():
    talk = read(TALK)
    assert (talk.title, talk.message) == (r"Duality in $\theta$", "Week 3: convexity")
    assert [words(slide.title) for slide in talk.slides] == ["Part one", "First", "", "Last"]
    assert [slide.line for slide in talk.slides] == [8, 10, 24, 26]
    assert shown(talk.slides[1]) == [(r"a $\half$", 1), ("Aside", 1), ("b", 1)]
    assert "<mfrac>" in talk.slides[1].blocks[0].text[1].mathml
    assert [words(each.title) for each in read("### A\n\nx\n\n### B\n\ny").slides] == ["A", "B"]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_byte_order_mark_and_other_line_endings_change_nothing(ending):
    assert read(TALK.replace("\n", ending).encode("utf-8-sig")) == read(TALK)


def test_a_no_break_space_after_a_mark_is_a_space():
    source = "# A\n\n- a\n  1. b\n\n. . .\n\n::: proof\nc\n:::"
    assert read(source.replace(" ", "\xa0")) == read(source)


def test_pauses_lists_and_derivations_make_steps():
    (slide,) = read(r"""
        # Steps
        ::: incremental
        - a
        - b
        :::
        . . .

        . . .
        c

        > 1. d

        ::: incremental
        $$\begin{aligned} x &= \begin{pmatrix} 1 \\ 2 \end{pmatrix} \\
        - y &= 3 \\ &= 4 \end{aligned}$$
        :::
        . . .
    """).slides
    assert [step for _, step in shown(slide)] == [1, 2, 3, 4, 5]
    assert (slide.blocks[-1].pauses, len(slide.notes)) == (2, 7)


@pytest.mark.parametrize(
    ("body", "notes"),
    [
        ("a\n. . .\nb\n::: notes\nx\n:::", ("", "x")),
        ("a\n::: notes\nx\n:::\n. . .\nb\n::: notes\ny\n:::", ("x", "y")),
        ("a\n. . .\nb\n. . .\nc\n::: notes\nx\n. . .\ny\n:::", ("", "x", "y")),
        ("::: notes\nx\n. . .\ny\n:::\na\n. . .\nb", ("x", "y")),
        ("a\n. . .\nb\n. . .\nc\n::: notes\nx\n. . .\n. . .\nz\n:::", ("x", "", "z")),
        ("a\n::: {.notes}\n- *x*\n- y for $5\n:::", (r"x. y for \$5",)),
    ],
)
def test_notes_lead_up_to_the_step_that_they_stand_in(body, notes):
    assert read(f"# A\n{body}").slides[0].notes == notes


def test_mathematics_in_notes_is_spoken_with_its_macros_expanded():
    (slide,) = read("\\newcommand{\\p}{\\psi}\n\n# A\nx\n::: notes\nTake $\\theta_0$ and $\\p$.\n:::").slides
    assert spoken(slide.notes[0]) == "Take theta zero and psi."


def test_divs_nest_whatever_their_lengths():
    (slide,) = read("""
        ::: columns
        ::: {.column width="25%"}
        ::: {.lemma title="On $x$"}
        a
        :::
        :::
        :::::: column ::::::
        b
        :::
        :::
    """).slides
    left, right = slide.blocks[0].children
    assert (left.width, right.width) == (0.25, 0.75)
    assert (left.children[0].name, words(left.children[0].text)) == ("Lemma", "On $x$")


@pytest.mark.parametrize(
    "text", ["from $5 to $6, or 7$", "a < b & c <b>d</b> <script>", r"\textbf{x} #read(1) @a // ] \e{"]
)
def test_prices_and_html_stay_text(text):
    (paragraph,) = read(text).slides[0].blocks
    assert "".join(span.text for span in paragraph.text) == text
    assert not any(span.mathml for span in paragraph.text)


def test_colours_and_emphasis_nest():
    (paragraph,) = read(r"\e{a **b** $c$} d").slides[0].blocks
    styles = [(span.text, span.role, span.bold) for span in paragraph.text if span.text.strip()]
    assert styles == [("a ", "e", False), ("b", "e", True), ("c", "e", False), (" d", None, False)]


def test_a_bar_in_a_formula_does_not_end_a_cell():
    (slide,) = read("| a | b |\n|---|--:|\n| $p(x|y)$ | $\\|v\\|$ |").slides
    cells = [(words(each.text), each.name) for each in walk(slide.blocks) if each.kind == "cell"]
    assert cells[2:] == [("$p(x|y)$", "left"), (r"$\|v\|$", "right")]


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("# A\n\none\ntwo $\\alpah$", r'4: cannot set $\alpah$: Unknown command "\alpah"'),
        ("# A\n\n$$\\input{secret}$$", r"3: cannot set $\input{secret}$: Unknown command"),
        ("# A\n\n$\\def\\a{\\a\\a}\\a$", "3: cannot set"),
        ("# A\n\n$$x\n\n# B\n\n$$y$$", "3: this $$ is not closed"),
        ("# A\n\n- a\n- ![](lost.png)", "4: there is no image 'lost.png'"),
        ("# A\n\n![](https://example.org/a.png)", "3: 'https://example.org/a.png' is not a file"),
        ("# A\n\n::: note\nx\n:::", "3: unknown block 'note'; did you mean 'notes'?"),
        ("# A\n\n::: notes\nx\n\n# B", "3: this block is never closed"),
        ("# A\n\nx\n:::", "4: this ::: closes nothing"),
        ("# A\nx\n::: notes\na\n. . .\nb\n:::", "3: the notes have 2 steps, and their slide has 1"),
        ("---\ntitle: a: b\n---\n# A", "2: the title block is not YAML"),
        ("# A\n\n" + "> " * 30 + "x", "3: blocks are nested past the limit"),
        ("# A\n\ncafé".encode("latin-1"), "3: this is not UTF-8"),
    ],
)
def test_a_fault_names_its_file_and_line(source, error):
    with pytest.raises(BadInput, match=re.escape(f"talk.md:{error}")):
        read(source)
