"""A notation reaches all of a topic's text, and nothing else."""

import re
import zlib
from itertools import product
from string import ascii_uppercase

import numpy as np
import pytest
from matplotlib.text import Text

import duallyflat
from duallyflat import BadInput, Plot
from duallyflat.diagrams.core.catalog import load_topic, topic_class
from duallyflat.diagrams.core.edits import read_notation
from duallyflat.diagrams.core.markup import GREEK
from duallyflat.diagrams.core.notation.substitution import notated
from duallyflat.diagrams.editing.symbols import nameable
from duallyflat.diagrams.editing.wording import figure_texts, panel_texts
from duallyflat.diagrams.sources import topic_from
from duallyflat.figures.latex import latex
from duallyflat.layout.plain import unicode
from duallyflat.scenes import scene_for
from duallyflat.topics import Axis, Diagram, Panel, Topic
from tests.support.cases import PLAIN, TYPED, USUAL
from tests.support.layout_check import figure_faults, frame_faults
from tests.support.random_edits import letters, random_symbols
from tests.support.sweeps import sweep

DESIGN = {"P": "p", "Q": "q^*", "psi": "F", "KL": r"D_{\mathrm{KL}}(#1 \| #2)"}
SWAP = {"P": "Q", "Q": "P", "theta": "eta", "eta": "theta"}
TRAINED = ("dropout-network", "dropout-vs-erm")  # they take seconds to set up
QUICK = [case for case in PLAIN if case[0] not in TRAINED]
REST = [case for case in PLAIN if case[0] in TRAINED] + [c for c in USUAL + TYPED if c[0] not in TRAINED]


def film_in(notation, source, params=None, **more):
    return type("Noted", (scene_for(topic_from(source)),), {"notation": notation} | more).film(params or {})


def own_texts(topic, params):
    made = load_topic(topic, params)
    return [*figure_texts(made), *scene_for(topic_class(topic)).texts(made)]


def shown_texts(film):
    texts = [film.title, film.message, *figure_texts(film.topic)]
    for beat in range(film.beats):
        texts += [film.caption(beat), *film.formulas(beat)]
    for state in (shot.state(1) for shot in film.shots if not shot.changes):
        panels = film.diagram(state).panels
        texts += [text for key in panels if state.get(("panel", key)) for text in panel_texts(panels[key])]
    return texts


def squeezed(text):
    return re.sub("[ {}]", "", latex(text))


def printed(figure):
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


@sweep(QUICK, slow=REST, seed=0)
def test_no_old_symbol_is_left_once_all_that_are_listed_are_replaced(topic, params):
    texts = own_texts(topic, params)
    names = letters(texts)
    same, swap = read_notation({name: name for name in nameable(texts)}), read_notation(SWAP)
    for text in texts:
        assert notated(text, ()) == notated(text, same) == text
        assert squeezed(notated(notated(text, swap), swap)) == squeezed(text)

    new = (rf"\mathsf{{Z{first}{second}}}" for first, second in product(ascii_uppercase, repeat=2))
    film = film_in(dict(zip(names, new, strict=False)), topic, params)
    greek = "|".join([*GREEK, *(rf"\b{name}\b(?! (distribution|and))" for name in GREEK.values())])
    # A, e and m are words too, and the points of the compass are letters.
    in_words = re.compile(rf"{greek}|(?<![\w'’.\\$-])(?![Aaem])[A-Za-z](?![\w{{-])")
    for text in shown_texts(film):
        parts = re.sub(r"\\(mathsf|mathrm|text|val|num)\{[^}]*\}", "", text).split("$")
        commands = {name for part in parts[1::2] for name in re.findall(r"\\([a-zA-Z]+)", part)}
        assert commands.isdisjoint(GREEK.values()), text
        assert not any(re.search(r"[^\W\d_]", re.sub(r"\\[a-zA-Z]+", "", part)) for part in parts[1::2]), text
        assert not in_words.search("$".join(parts[::2])), text
        assert r"\mathrm{KL}" not in text
    for beat in range(film.beats):
        assert not in_words.search(film.speech(beat)), film.speech(beat)


def random_notation(topic, params):
    rng = np.random.default_rng(zlib.crc32(f"{topic}{params}".encode()))
    return random_symbols(rng, load_topic(topic, params))["notation"]


@sweep(QUICK, seed=1, covering=(), page=[("icml", "column"), ("icml", "full"), ("lncs", "full")])
def test_figures_in_a_random_notation_are_laid_out_afresh(topic, params, page):
    (venue, width), notation = page, random_notation(topic, params)
    assert (
        figure_faults(duallyflat.figure(topic, width=width, venue=venue, notation=notation, **params)) == []
    )


@pytest.mark.slow
@pytest.mark.parametrize("topic", ["pythagoras", "tangent-gap", "dual-charts", "projection"])
def test_scenes_in_a_random_notation_are_laid_out_afresh(topic):
    film = film_in(random_notation(topic, {}), topic)
    assert [
        fault for _, end in film.beat_times() for fault in frame_faults(film.layers(*film.moment(end)))
    ] == []


def test_a_long_template_still_breaks_in_the_footer():
    notation = DESIGN | {"KL": r"D_{\mathrm{KL}}\left(#1,\ #2\right)", "R": r"r_{\mathrm{model}}"}
    figure = duallyflat.figure("pythagoras", width="5cm", notation=notation)
    lines = [text for text in figure.artists if "left" in text.get_text()]
    assert [text.get_text().count("left") for text in lines] in ([2, 1], [1, 2])
    assert min(text.get_fontsize() for text in lines) >= 6
    assert figure_faults(figure) == []


def test_small_multiples_have_it_in_their_titles():
    figure = duallyflat.figure("alpha-mean", each={"alpha": [0, 1]}, panels=1, notation={"alpha": "t"})
    assert [text for text in printed(figure) if "alpha" in text] == []
    assert sum(text.startswith("$t =") for text in printed(figure)) >= 2


def test_the_narrator_says_what_the_screen_shows():
    plain, noted = film_in({}, "pythagoras"), film_in(DESIGN, "pythagoras")
    assert plain.speech(1).startswith("Now let P be a Gaussian, and walk to Q along")
    assert noted.speech(1).startswith("Now let p be a Gaussian, and walk to q star along")
    assert unicode(noted.formulas(3)[0]) == "D_KL(p ‖ R) = D_KL(p ‖ q*) + D_KL(q* ‖ R)"
    assert film_in({"alpha": "t"}, "alpha-mean").title == "The $t$-mean"


def test_a_story_and_a_scenes_own_words_stay_as_typed():
    story = [2, {"caption": "See $P$.", "say": "See $P$.", "formula": "P"}, {"move": {"leg": 1}}]
    film = film_in(SWAP, "pythagoras", story=story, title="On $P$", message="Of $P$", captions={2: "$P$"})
    assert (film.title, film.message, film.caption(0)) == ("On $P$", "Of $P$", "$P$")
    assert (film.caption(1), film.speech(1), film.formulas(1)) == ("See $P$.", "See P.", ["$P$"])


def pair():
    """From $P$ to $Q$."""
    plot = Plot("gaussian", charts="natural")
    plot.point((0, 1), "$P$", name="first")
    plot.point((1, 2), "$Q_1$", name="second")
    plot.point((2, 2), "$Q_2$", name="third")
    plot.value("cost", 2, label="$c(P)$")
    return plot


def marks(plot):
    plot.point((-0.5, 1.5), "$P_9$")
    plot.note("near $P$")


def test_a_plot_follows_it_but_for_the_authors_labels_and_overlay():
    edits = {"labels": {"third": "$P_3$"}, "overlay": marks}
    texts = " ".join(printed(duallyflat.figure(pair, notation=SWAP, **edits)))
    for text in ("$Q$", "$P_1$", "$P_3$", "$P_9$", "near $P$", "c(Q)", r"\eta_1 = \mu"):
        assert text in texts
    film = film_in(SWAP, pair, **edits)
    assert film.message == "From $Q$ to $P$."
    assert "Q, P one, P three and P nine" in film.speech(0)
    assert "verbatim" not in " ".join(shown_texts(film))


def test_an_authors_labels_over_one_of_our_topics_stay_as_typed():
    figure = duallyflat.figure("pythagoras", notation=SWAP, labels={"R": "$P_3$"}, overlay=marks)
    assert {"$P_3$", "$P_9$", "near $P$"} <= {*printed(figure)}


def test_a_topic_with_only_a_figure_is_changed_once():
    class Bare(Topic):
        """About $P$."""

        def figure(self):
            return Diagram({"graph": Panel("of $P$", Axis((0, 1), "P"), Axis((0, 1), "Q"), {})})

    film = film_in({"P": "Q", "Q": "P"}, Bare)
    assert (film.message, film.caption(0)) == ("About $Q$.", "Of $Q$.")
    with pytest.raises(BadInput, match="no symbol p; did you mean P"):
        film_in({"p": "u"}, Bare)


@pytest.mark.parametrize(
    ("notation", "message"),
    [
        ({"q": "x"}, "notation: this picture has no symbol q; did you mean Q"),
        ({"Z": "x"}, "the symbols are KL, mu, P, Q, R, sigma"),
        ({"P": r"\foo"}, r"notation: P: cannot set .*\\foo"),
        ({"P": "mu"}, "notation: mu and P would both be mu; rename one of them, or allow it with mu = 'mu'"),
        ({"P": "x", "Q": "x"}, "P and Q would both be x; rename one of them$"),
    ],
)
def test_bad_input(notation, message):
    with pytest.raises(BadInput, match=message):
        duallyflat.figure("pythagoras", notation=notation)


def test_symbols_may_look_alike_on_purpose():
    assert printed(duallyflat.figure("pythagoras", notation={"P": "mu", "mu": "mu"})).count(r"$\mu$") == 2
