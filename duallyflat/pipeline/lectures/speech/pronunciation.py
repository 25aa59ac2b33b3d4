"""Rewrites what a voice would get wrong, in its own language. Subtitles keep the true spelling."""

import re
import unicodedata

from duallyflat.diagrams.core.decimals import decimal_sign
from duallyflat.pipeline.lectures.speech.languages import language_of
from duallyflat.pipeline.lectures.speech.sentences import abbreviations

# Spellings are better than [[phonemes]], which separate a word from its article.
# A closing "uh" keeps a voice from ending the word in "er".
_RESPELLINGS = {
    "amari": "uh-mahri",
    "arithmetic mean": "arithmettic mean",
    "eigenvalue": "eiganvalue",
    "eigenvector": "eiganvector",
    "em": "E-M",
    "erm": "E R M",
    "eta": "eightuh",
    "frobenius": "frobeenius",
    "gaussian": "Gaussean",
    "geodesic": "geo desic",
    "legendre": "le-zhondruh",
    "leibler": "Libeler",
    "mu": "mew",
    "penalise": "peenalize",
    "poisson": "[[pwɑːsˈɒn]]",
    "theta": "thaytuh",
}
_WORDS = re.compile(rf"\b({'|'.join(_RESPELLINGS)})(?=s?\b)", re.IGNORECASE)


def pronounced(sentence: str, language: str) -> str:
    """`language` is the voice's. The phonemiser ends a sentence at any full stop, so only the last stays."""
    text = _with_symbols_named(_with_plain_numbers(_in_full(sentence, language), language), language)
    text = " ".join(re.sub(r"(?<!\.)\.(?=\s+[^\s»])", "", text).split())
    return respelled(text) if language.startswith("en") else text


def _in_full(sentence: str, language: str) -> str:
    def key(short: str) -> str:
        return "".join(short.lower().split())

    words = {key(short): full for short, full in language_of(language).abbreviations.items()}
    return abbreviations(language).sub(lambda found: f"{words.get(key(found[0]), found[0])} ", sentence)


def _with_plain_numbers(text: str, language: str) -> str:
    """The phonemiser knows only the language's own decimal sign, no thin space, and no power but a square."""
    text = re.sub(r"(?<=\d)[\xa0\u2009\u202f](?=\d{3}\b)", "", text)
    text = re.sub(r"(?<![\w.])\.(?=\d)", "0.", text)
    text = re.sub(r"(?<![^\s(\[])-(?=\d)", "−", text)
    text = re.sub(r"[⁰¹²³⁴-⁹⁻]+", lambda found: found[0] if found[0] == "²" else f"^{_plain(found[0])}", text)
    if decimal_sign(language) == ".":
        return re.sub(r"(?<![\d,])0,(?=\d)", "0.", text)
    # Where the sign is a comma, 1.000 may be a thousand, except in French.
    grouped = "" if language.startswith("fr") else r"(?![1-9]\d{0,2}\.\d{3}\b)"
    return re.sub(rf"(?<![\d.]){grouped}(\d+)\.(\d+)\b(?!\.\d)", r"\1,\2", text)


def _with_symbols_named(text: str, language: str) -> str:
    """A Greek letter may be a capital, or a variant such as ϕ. A subscript is read after its letter."""
    names = language_of(language).symbols

    def named(symbol: str) -> str:
        if name := names.get(symbol) or names.get(_plain(symbol).lower()):
            return f" {name} "
        return " " if symbol == "_" else symbol

    text = re.sub(r"[₀-₉]+|[ₐ-ₜᵢ-ᵥⱼ]", lambda found: f" {_plain(found[0])} ", text)
    return re.sub(r" (?=[,.;:!?]|-\w)", "", "".join(map(named, text)))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def respelled(sentence: str) -> str:
    """For an English voice."""
    text = _WORDS.sub(lambda found: _RESPELLINGS.get(found[1].lower(), found[1]), sentence)
    return re.sub(r"\]\]([,.;:?!]+)", r"\1]]", text)  # Piper drops punctuation that follows phonemes
