"""Captions and meanings as runs of text, each with an HTML tag. The page never parses the text as HTML."""

import re
import unicodedata
from itertools import groupby

from duallyflat.diagrams.core.markup import atoms
from duallyflat.layout.plain import unicode

Run = tuple[str, str]  # "span", "var", "sub" or "sup", and its text

_PIECE = re.compile(r"[_^](?:\((?:[^()]|\([^()]*\))*\)|[\d.]+|.)|[A-Za-z]{2,}|.")


def caption_runs(markup: str) -> list[Run]:
    """Only formulas get italics and scripts. All else stays as it was typed."""
    found: list[Run] = []
    for atom in atoms(markup):
        found += _formula_runs(unicode(atom.source)) if atom.kind == "formula" else [("span", atom.text)]
    return _joined(found)


def _formula_runs(plain: str) -> list[Run]:
    """The runs of a formula that `unicode` has spelled, such as D_ψ, x^(1/α) or Qₘ."""
    return _joined([_run(piece) for piece in _PIECE.findall(plain)])


def meaning_runs(meaning: str) -> list[Run]:
    """A meaning is prose, so it has subscripts but no italics. Quoted input is left as it is."""
    found: list[Run] = []
    for part in re.split(r'("[^"]*")', meaning):
        found += [("span", part)] if part.startswith('"') else _formula_runs(part)
    return _joined([("span" if tag == "var" else tag, text) for tag, text in found])


def _run(piece: str) -> Run:
    if piece[0] in "_^" and len(piece) > 1:
        return "sub" if piece[0] == "_" else "sup", piece[2:-1] if piece[1:].startswith("(") else piece[1:]
    # Few fonts have all of Unicode's small letters.
    if tag := {"<sub>": "sub", "<super>": "sup"}.get(unicodedata.decomposition(piece[0]).split(" ")[0]):
        return tag, unicodedata.normalize("NFKC", piece)
    is_a_word = len(piece) > 2 or (len(piece) == 2 and piece.isupper())  # log or KL, but not ds
    return "var" if piece.isalpha() and not is_a_word else "span", piece


def _joined(found: list[Run]) -> list[Run]:
    return [(tag, "".join(text for _, text in alike)) for tag, alike in groupby(found, lambda run: run[0])]
