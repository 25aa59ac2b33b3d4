"""Respells the words that an English voice would get wrong. Subtitles keep the true spelling."""

import re

_RESPELLINGS = {
    "Legendre": "Luh-zhondr",
    "Rao": "Row",
}
_WORDS = re.compile(rf"\b({'|'.join(map(re.escape, _RESPELLINGS))})\b")


def respelled(sentence: str) -> str:
    return _WORDS.sub(lambda found: _RESPELLINGS[found[1]], sentence)
