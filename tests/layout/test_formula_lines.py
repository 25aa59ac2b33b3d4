"""Where a formula breaks, and that its lines hold still."""

import pytest

from duallyflat.layout.fonts import MODERN
from duallyflat.layout.formula_lines import broken, form_of, stacked
from duallyflat.layout.typeset import typeset


def lines(text, room):
    def size(width, drop):
        return min(1, room / width, 2 / (1 + drop))

    return broken(text, lambda part: typeset(part, MODERN).width, size, 1).split("\n")


@pytest.mark.parametrize(
    ("text", "room", "expected"),
    [
        (r"$a = b \qquad c = d$", 20, [r"$a = b \qquad c = d$"]),
        (r"$a = b + c \qquad d = e$", 5, ["$a = b + c$", "$d = e$"]),
        (r"$\e{a = b \quad c = d}$", 3, [r"\e{$a = b$}", r"\e{$c = d$}"]),
        (r"\m{one two} $x$ three", 4, [r"\m{one two}", "$x$ three"]),
        (r"$f(a = b) = g(c = d)$", 5.5, ["$f(a = b)$", "$= g(c = d)$"]),
        (
            r"$\frac{a = b}{c \quad d}\left| x = y \right|$",
            1,
            [r"$\frac{a = b}{c \quad d}\left| x = y \right|$"],
        ),
        (r"$\qquad$", 1, [r"$\qquad$"]),
    ],
)
def test_it_breaks_at_a_quad_a_space_or_a_relation_and_never_in_a_group(text, room, expected):
    assert lines(text, room) == expected


def test_a_number_that_grows_moves_no_line():
    texts = ["$a = \\num{1}$\n$b = \\num{2.5}$", "$a = \\num{-1000}$\n$b = \\num{2}$"]
    form = form_of(texts, MODERN, 1.3)
    starts = [{run.y: run.x for run in reversed(stacked(text, form, MODERN).runs)} for text in texts]
    assert starts[0] == starts[1]
    assert sorted(starts[0]) == [-1.3, 0]
