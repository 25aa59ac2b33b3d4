"""Respells the words that an English voice would get wrong. Subtitles keep the true spelling."""

import re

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


def respelled(sentence: str) -> str:
    text = _WORDS.sub(lambda found: _RESPELLINGS.get(found[1].lower(), found[1]), sentence)
    return re.sub(r"\]\]([,.;:?!]+)", r"\1]]", text)  # Piper drops punctuation that follows phonemes
