import pytest

from duallyflat.errors import BadInput
from duallyflat.layout.fonts import MODERN, TIMES
from duallyflat.layout.typeset import for_matplotlib, typeset


@pytest.mark.parametrize("face", [MODERN, TIMES])
def test_colouring_a_formula_does_not_move_it(face):
    plain = typeset(r"$a = \psi(\theta) - b$ holds", face)
    coloured = typeset(r"$\gap{a} = \e{\psi(\theta)} - \m{b}$ holds", face)
    assert coloured.width == pytest.approx(plain.width, rel=0.02)
    assert [run.span.role for run in coloured.runs] == ["gap", None, "e", None, "m", None]


@pytest.mark.parametrize("face", [MODERN, TIMES])
def test_accents_dashes_and_aliases_are_set(face):
    assert all(len(run.glyphs.path) for run in typeset("Rényi–Rao<θ>", face).runs)
    assert for_matplotlib(r"$a \le \tfrac{1}{2}$, 5\$", face) == r"$a \leq \frac{1}{2}$, 5\$"


def test_an_unknown_command_is_named():
    with pytest.raises(BadInput, match=r"Unknown symbol: \\nosuch"):
        typeset(r"$\nosuch$", MODERN)
