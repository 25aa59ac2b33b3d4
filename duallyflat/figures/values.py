r"""A topic's values as a LaTeX file, after which `\dfvalue{asset}{name}` quotes one."""

import re
import unicodedata
from functools import partial

import numpy as np

from duallyflat.diagrams.core.decimals import decimal_sign, list_separator, with_decimal_sign
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.series import Series
from duallyflat.figures.rounding import printed_numbers, rounded

_LONGEST = 8  # entries of a vector that is quoted in full
_MOST_ENTRIES = 1000  # of a value whose entries can be quoted singly

# \dfvalue only expands, so it works in captions, headings and bookmarks. Every file defines it alike.
_COMMANDS = r"""% Written by duallyflat. Input this file, and \dfvalue{ASSET}{NAME} quotes a value.
\gdef\dfvalue#1#2{\ifcsname dfvalue:\detokenize{#1:#2}\endcsname
  \csname dfvalue:\detokenize{#1:#2}\expandafter\endcsname\else\dfunknown{#1}{#2}\fi}%
\protected\gdef\dfunknown#1#2{\PackageError{duallyflat}{%
  \ifcsname dfvalues:\detokenize{#1}\endcsname
    `\detokenize{#1}' has no value `\detokenize{#2}'.\MessageBreak
    It has \csname dfvalues:\detokenize{#1}\endcsname
  \else No values of `\detokenize{#1}' are known.\MessageBreak
    Input \detokenize{#1}.values.tex first\fi}{}\mbox{\bfseries ??}}%
"""


def values_file(subject: Topic | Series, asset: str) -> str:
    series, asset = Series.of(subject), _key(asset)
    values: dict[str, np.ndarray] = {}
    for prefix, topic, figure in zip(series.prefixes, series.topics, series.diagrams, strict=True):
        printed = printed_numbers(figure)
        values |= {prefix + name: rounded(value, printed) for name, value in topic.values.items()}
    names = ", ".join(map(_key, values)) or "none"
    lines = [rf"\expandafter\xdef\csname dfvalues:\detokenize{{{asset}}}\endcsname{{\detokenize{{{names}}}}}"]
    for name, texts in values.items():
        for index in _indices(texts):
            key = ".".join([f"{asset}:{_key(name)}", *(str(each + 1) for each in index)])
            quoted = rf"\ensuremath{{{_written(texts[index], decimal_sign(series.edits.language))}}}"
            lines.append(rf"\expandafter\gdef\csname dfvalue:\detokenize{{{key}}}\endcsname{{{quoted}}}")
    return _COMMANDS + "".join(f"{line}%\n" for line in lines)


def _indices(texts: np.ndarray) -> list[tuple[int, ...]]:
    """Of the whole, and then of its rows and its entries."""
    depths = range(texts.ndim + 1 if texts.size <= _MOST_ENTRIES else 1)
    return [index for depth in depths for index in np.ndindex(texts.shape[:depth])]


def _written(texts: np.ndarray | str, sign: str) -> str:
    if not np.ndim(texts):
        # A group, so that a minus is a sign and not a subtraction.
        return f"{{{with_decimal_sign(str(texts), sign)}}}"
    written, is_long = partial(_written, sign=sign), len(texts) > _LONGEST
    parts = [*map(written, texts[:3]), r"\ldots", written(texts[-1])] if is_long else map(written, texts)
    return "(" + rf"{list_separator(sign)}\allowbreak".join(parts) + ")"


def _key(name: str) -> str:
    """A name as an author can type it in an argument."""
    return re.sub(r"[%#^{}\\]", r"\\\g<0>", unicodedata.normalize("NFC", re.sub(r"[\x00-\x20]+", " ", name)))
