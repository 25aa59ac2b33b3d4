"""The one tokeniser, and the agreement of all that reads its tokens."""

import pytest

from duallyflat.diagrams.core.markup import atoms, from_atoms, from_user, tokens
from duallyflat.figures.latex import latex
from duallyflat.layout.fonts import TIMES
from duallyflat.layout.plain import unicode
from duallyflat.layout.typeset import typeset

TEXT = r"5\$ \e{a {b} $\m{\eta_{1}} - \num{-2.5}$} c"


def test_tokens_keep_the_text_and_know_their_mode_and_colours():
    found = list(tokens(TEXT))
    assert "".join(token.source for token in found) == TEXT
    state = {token.text: (token.kind, token.is_math, token.roles) for token in found}
    assert state["b"] == ("symbol", False, ("e",))
    assert state[r"\eta"] == state["1"] == ("symbol", True, ("e", "m"))
    assert state["-2.5"] == ("number", True, ("e",))
    assert state["c"] == ("symbol", False, ())


def test_atoms_are_whole_formulas_and_single_characters():
    assert [atom.source for atom in atoms(r"\$\e{a$x y$}$z$")] == [r"\$", "a", "$x y$", "$z$"]
    assert from_atoms(atoms(TEXT)) == TEXT


def test_plain_text_and_latex_drop_only_the_colours():
    assert unicode(TEXT) == "5$ a {b} η₁ − −2.5 c"
    assert latex(TEXT) == r"5\$ {a {b} ${\eta_{1}} - {-2.5}$} c"


@pytest.mark.parametrize("typed", [r"C:\num{1}", r"a \\ b", r"\e{a} } {", r"\m{100\%} of $5"])
def test_the_screen_and_the_subtitles_show_the_same_characters(typed):
    text = from_user(typed)
    assert "".join(run.span.source for run in typeset(text, TIMES).runs) == unicode(text)
