"""Which characters the font cmr10 has, and how TeX builds accented letters from them."""

import re
import unicodedata

X_HEIGHT = 0.44  # ems; its accents are drawn for letters this tall

# cmr10 has no accented letters or dashes, and other glyphs in the places of < > { } | _ and the like.
OWN = re.compile(r"[ A-Za-z0-9!#$%&'()*+,\-./:;=?@\[\]]+")
_SIGNS = dict(zip("‘’“”ßæœøÆŒØı", "`'\\\"\xbc\xbd\xbe\xbf\xc0\xc1\xc2\xb3", strict=True))
_CEDILLA = "\u0327"
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c" + _CEDILLA,
        "\xb5\xb6^~\xb9\xb8_\xc4\xba}\u2219\xbb", strict=True)
)  # fmt: skip


def split(text: str) -> list[str]:
    """The stretches that cmr10 sets as they are, and each other character alone."""
    return re.findall(f"{OWN.pattern}|.", text)


def parts_of(char: str) -> tuple[str, str, bool] | None:
    """The characters of cmr10 that make one that it lacks: a base, any accent, and whether that is above."""
    if char in _SIGNS:
        return _SIGNS[char], "", False
    base, *marks = list(unicodedata.normalize("NFD", char))
    # The Czech and Slovak carons on tall letters, and the Latvian commas, have shapes of their own.
    if len(marks) != 1 or marks[0] not in _ACCENTS or not base.isascii() or char in "ďťľĽģĢķĶļĻņŅŗŖ":
        return None
    return _SIGNS["ı"] if base == "i" else base, _ACCENTS[marks[0]], marks[0] != _CEDILLA
