"""A figure's caption: for a LaTeX `figure` environment, and for the metadata of an SVG or PDF."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from duallyflat.diagrams.core.decimals import decimal_sign, list_separator, with_decimal_sign
from duallyflat.diagrams.core.edits import Edits
from duallyflat.diagrams.core.formatting import brief
from duallyflat.diagrams.core.formula_topic import as_formula
from duallyflat.diagrams.core.markup import Token, atoms, literal
from duallyflat.diagrams.core.table_paths import table_path
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.core.translation import is_english
from duallyflat.diagrams.series import Series
from duallyflat.errors import BadInput
from duallyflat.figures.latex import escaped, from_latex, latex
from duallyflat.figures.venues import FigureOptions
from duallyflat.layout.plain import unicode


class Caption(NamedTuple):
    title: str
    description: str
    latex: str
    short: str = ""  # LaTeX for a list of figures, if the title has mathematics


def topic_caption(message: str, subject: Topic | Series, options: FigureOptions) -> Caption:
    edits = Series.of(subject).edits
    if edits.caption:
        return own_caption(edits.caption, parameters_of(subject))
    typed = _parameters(Series.of(subject), partial(_escaped, edits=edits), "~=~", _latex)
    described = description_of(subject) if options.is_whole else ""
    # A slide has no room for the description.
    legend = f"\n    {latex(described)}" if described and not options.preset.slides else ""
    # Words may hold any character, but mathematics is LaTeX already.
    runs = (list(run) for _, run in groupby(atoms(message), lambda atom: atom.kind == "formula"))
    opening = "".join(
        latex("".join(atom.source for atom in run)) if run[0].kind == "formula" else _words(run)
        for run in runs
    )
    if edits.message:  # an author's LaTeX is set up for the letters of their language
        message, opening = edits.message, latex(edits.message)
    return Caption(
        unicode(message),
        f"{unicode(described)} {parameters_of(subject)}".strip(),
        opening + legend + f"\n    {typed}" * bool(typed),
        opening,
    )


def own_caption(source: str, more: str = "") -> Caption:
    """The author's LaTeX. A comment at its end must not take the closing brace with it."""
    text = unicode(from_latex(source))
    return Caption(text, f"{text} {more}".strip(), source + "\n  " * ("%" in source.replace(r"\%", "")))


def description_of(subject: Topic | Series) -> str:
    """The sentences that are true of every multiple."""
    first, *others = (re.split(r"(?<=\. )", topic.caption() + " ") for topic in Series.of(subject).topics)
    return "".join(sentence for sentence in first if all(sentence in own for own in others)).strip()


def parameters_of(subject: Topic | Series) -> str:
    return _parameters(Series.of(subject), str, " = ", _plain)


def _parameters(
    series: Series, typed: Callable[[str], str], equals: str, spell: Callable[[object, Topic], str]
) -> str:
    """Those that the multiples share, and then the others for each in turn."""
    topics, shared, varied = series.topics, list[str](), list[str]()

    def word(english: str) -> str:
        return typed(_translated(english, topics[0]))

    for key in dict.fromkeys(
        key for topic in topics for key, value in topic.params.items() if value is not None
    ):
        texts = [
            spell(value, topic) if (value := topic.params.get(key)) is not None else word("none")
            for topic in topics
        ]
        if len(set(texts)) == 1:
            shared.append(word(key) + equals + texts[0])
        else:
            varied.append(word(key) + equals + _listed(texts, topics[0]))
    lists = {"Parameters:": shared, "In turn:": varied}
    return " ".join(f"{word(name)} {'; '.join(items)}." for name, items in lists.items() if items)


def figure_caption(figure: Figure, stem: str) -> Caption:
    """A user's figure is captioned by its label, and described by the words on its axes."""
    title = str(figure.get_label()) or stem
    words = [
        text for axes in figure.axes for text in (axes.get_title(), axes.get_ylabel(), axes.get_xlabel())
    ]
    return Caption(title, "; ".join(filter(None, [figure.get_suptitle(), *words])) or title, escaped(title))


def check_stem(stem: str) -> None:
    if odd := re.search(r'["\\{}\x00-\x1f]', stem):
        raise BadInput(f"LaTeX cannot include a file with {odd[0]!r} in its name; rename {stem!r:.60}")


def environment(caption: Caption, stem: str, options: FigureOptions, points: float) -> str:
    """A float that includes `<stem>.pdf`, which is so many points wide, at its natural size."""
    check_stem(stem)
    is_wide = options.exceeds_column(points)
    name = "figure*" if is_wide and not options.preset.margin else "figure"
    # Only blank margin is trimmed.
    overhang = 0 if options.length else options.preset.overhang
    trim = f"[trim={overhang / 2:g}bp 0 {overhang / 2:g}bp 0]" if overhang else ""
    include = rf"\includegraphics{trim}{{{stem}.pdf}}"
    if special := [char for char in "%#&$^~" if char in stem] + [" "] * ("  " in f" {stem}"):
        ordinary = "".join(rf"\catcode{ord(char)}=12" for char in special)
        include = rf"{{{ordinary}\relax{include}}}"
    if is_wide and options.preset.margin:  # a box of its own, since an argument would fix the catcodes
        include = rf"\hbox to\linewidth{{\hss{include}}}"
    label = re.sub(r"[^\w.'/-]", lambda match: "+" if match[0] == " " else f"+{ord(match[0]):X}+", stem)
    return (
        f"\\begin{{{name}}}[tbp]\n"
        "  \\centering\n"
        f"  {include}\n"
        f"  \\caption[{{{caption.short or escaped(caption.title)}}}]{{{caption.latex}}}\n"
        f"  \\label{{fig:{label}}}\n"
        f"\\end{{{name}}}\n"
    )


def _words(run: list[Token]) -> str:
    text = "".join(atom.text for atom in run)
    return " " * text.startswith(" ") + escaped(text) + " " * (text.endswith(" ") and len(text) > 1)


def _translated(english: str, topic: Topic) -> str:
    """Plain text, as the script has it."""
    own = topic.edits.translated(markup := literal(english))
    return english if own == markup else unicode(own)


def _escaped(text: str, edits: Edits) -> str:
    return escaped(text, any_letter=not is_english(edits.language))


def _listed(texts: Iterable[str], topic: Topic) -> str:
    return f"{list_separator(decimal_sign(topic.edits.language))} ".join(texts)


def _plain(value: object, topic: Topic) -> str:
    if isinstance(value, tuple | list | np.ndarray):
        return f"({_listed((_plain(each, topic) for each in value), topic)})"
    if isinstance(value, float):
        return f"{value:z.10g}".replace(".", decimal_sign(topic.edits.language))
    is_kept = not topic.edits.phrasebook or as_formula(value, topic) or table_path(value)
    return str(value) if is_kept else _translated(str(value), topic)


def _latex(value: object, topic: Topic) -> str:
    if isinstance(value, tuple | list | np.ndarray):
        return f"({_listed((_latex(each, topic) for each in value), topic)})"
    sign = decimal_sign(topic.edits.language)
    if isinstance(value, float | int) and not isinstance(value, bool):
        return latex(with_decimal_sign(f"${brief(value, digits=10)}$", sign))
    formula = as_formula(value, topic)
    return (
        with_decimal_sign(formula, sign)
        if formula
        else rf"\texttt{{{_escaped(_plain(value, topic), topic.edits)}}}"
    )
