"""Phrases, their placeholders, and the decimal sign."""

import pytest

from duallyflat.diagrams.core.decimals import decimal_sign, with_decimal_sign
from duallyflat.diagrams.core.translation import Phrasebook, phrases_in, translated
from duallyflat.layout.plain import unicode


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        (r"\e{natural parameters $\theta$}", ["natural parameters {1}"]),
        (r"the mean \gap{$M$} of \m{all $3$}", [r"the mean {1} of \m{all {2}}"]),
        (r"so far:$\quad$\e{left $\val{e}\qquad$}right", ["so far:", "left {1}", "right"]),
        ("It takes 20 steps. Each is 1e-05, e.g. here.", ["It takes {1} steps.", "Each is {1}, e.g. here."]),
        ("${}$r.m.s. Fisher length${}$", ["r.m.s. Fisher length"]),
        ("flat from\n$x$", ["flat from"]),
        (r"m $\mathrm{KL}$", []),
    ],
)
def test_text_is_cut_into_phrases(text, phrases):
    assert phrases_in(text) == phrases


def test_placeholders_take_any_order_and_the_colour_stays():
    book = Phrasebook(shared=(("{1} of {2}", r"$\frac{1}{2}$ \m{{2}} の {1}"),))
    assert translated(r"\e{$\num{0.5}$ of 8}", book, ",") == r"\e{$\frac{1}{2}$ \m{8} の $\num{0,5}$}"
    assert translated("left alone", book) == "left alone"
    assert book.lacking == {"left alone"}


def test_a_word_in_a_formula_becomes_text_unless_it_is_a_script():
    book = Phrasebook(shared=(("true class", "l’étiquette"), ("tan", "t g")))
    text = translated(r"$\gap{p(\mathrm{true\ class})} = a_{\mathrm{tan}}$", book)
    assert text == r"$\gap{p({}}$\gap{l’étiquette}$\gap{{})} = a_{\mathrm{t\ g}}$"


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"(\mu,\,\sigma) = (\num{1.5},\,\num{-2})", "(μ, σ) = (1,5; −2)"),
        (r"(0.7, 0.1),\ t = \num{1.0}{\times}10^{-4},\ \num{2}", "(0,7; 0,1), t = 1,0×10⁻⁴; 2"),
        (r"(u^2,\ 2u, s_1, 3)", "(u², 2u, s₁, 3)"),
        (r"a = \num{0.5},\ b = 2", "a = 0,5; b = 2"),
        ("0,5", "0,5"),
    ],
)
def test_a_decimal_comma_brings_semicolons_between_numbers(source, shown):
    assert unicode(with_decimal_sign(f"${source}$", ",")) == shown


def test_the_sign_goes_by_language_and_region():
    assert {decimal_sign(tag) for tag in ("fr", "fr-CH", "pt-BR", "es", "sr-Latn")} == {","}
    assert {decimal_sign(tag) for tag in ("", "en", "ja", "de-CH", "es-MX")} == {"."}
