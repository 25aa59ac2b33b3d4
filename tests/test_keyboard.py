"""Numbers and formulas as they come from a word processor or another keyboard."""

import pytest

from duallyflat.diagrams.core.readers import number, numbers, one_of, rows
from duallyflat.errors import BadInput
from duallyflat.geometry import Gaussian, family, potential


def at_three(text):
    return potential(text).value(3)


def domain(text):
    return potential("x^2", text).domain


@pytest.mark.parametrize(
    ("read", "texts", "meant"),
    [
        (
            number,
            ["-0,5", "–0.5", "—0,500", "−1⁄2", "“-0.5”", "'-0.5'", "\u00a0-5e–1\u200b", "－０．５"],
            -0.5,
        ),
        (
            numbers,
            ["-0,5;1,5", "(–0,5; 1,5)", "-0.5;1.5", "–0.5,\u00a01.5", "«-0.5, 1.5»", "-0.5，1.5"],
            (-0.5, 1.5),
        ),
        (numbers, ["0,5", "0 5", "0;5", "0,5;"], (0, 5)),
        (rows, ["0,5 1,5; –2,0 1,0", "0,5, 1,5; -2,0, 1,0", "‘0.5,1.5；−2,1’"], ((0.5, 1.5), (-2, 1))),
        (rows, ["0,5;1,5", "0, 5; 1, 5"], ((0, 5), (1, 5))),
        (one_of("e-line"), ["e–line", "“e-line”"], "e-line"),
        (at_three, ["0,5*x^2", "0{,}5x^2", "“x^2/2”", "x^2\u00a0—\u202fx^2÷2", "xˆ2/2;", "（x^2）／2"], 4.5),
        (at_three, ["„quadratic“", "x^2/2 - log(x/6 + 0,5)"], 4.5),
        (domain, ["–1, 2", "“-1; 2”", "—1\u00a0<\u00a0x < 2"], (-1, 2)),
    ],
)
def test_what_is_clear_is_read(read, texts, meant):
    assert [read(text) for text in texts] == [meant] * len(texts)


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (number, "1,500", "write 1.500 or 1500"),
        (number, "1\u202f500", "thousands separator"),
        (number, "1.500,5", "thousands separator"),
        (number, "0.5”", "quotation mark"),
        (numbers, "0,5 1,5", "decimal commas"),
        (numbers, "1,05", "decimal comma"),
        (lambda text: Gaussian().validate(numbers(text)), "0,5, 1,5", "decimal commas"),
        (potential, "1,000x^2", "write 1.000 or 1000"),
        (potential, "-log(x+1,2)", "decimal comma or give the logarithm a base"),
        (potential, "x^2”", "quotation mark"),
        (potential, "x^2; x > 0", "semicolon"),
        (domain, "x > 0,5", "decimal commas"),
        (domain, "0,5;1,5", "decimal commas"),
        (potential, "x*asin(x)", "unknown function 'asin'; write it with exp"),
        (potential, "x arccos x", "unknown function 'arccos'; write"),
        (potential, "tan(x)", "unknown function 'tan'; write"),
        (family, "np.cbrt(x) + y^2", "unknown function 'cbrt'; write"),
    ],
)
def test_what_is_doubtful_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)
