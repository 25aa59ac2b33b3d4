"""Formulas that change: what stays, what flies, and when the old one must leave."""

from dataclasses import replace

import numpy as np
import pytest

from duallyflat import Plot, scenes
from duallyflat.layout.fonts import typeface
from duallyflat.layout.formula_lines import Form
from duallyflat.layout.plain import unicode
from duallyflat.layout.style import VIDEO
from duallyflat.scenes.engine.formulas.matching import matched
from duallyflat.scenes.engine.formulas.terms import set_terms
from duallyflat.scenes.engine.outlines import outlines
from duallyflat.scenes.engine.page import Page
from duallyflat.scenes.moves import arrange, beat, formula, hide, jump, show, sweep, visible
from duallyflat.topics import PlotTopic
from tests.support.layout_check import frame_faults

KL = r"\mathrm{KL}"
LENGTH, DOUBLE = r"$\ell = \m{\val{way}}$", r"$\ell = \m{\val{way}} \leq 2\,\ell$"


def cut(text, font="modern"):
    style = replace(VIDEO, face=typeface(font, VIDEO.face))
    whole = Page((1920, 1080), style).formula(text, Form((20,), (0,)))
    return whole, set_terms(text, whole, style.face)


def points(*shapes):
    return np.concatenate([outline.points for shape in shapes for outline in outlines(shape)])


@pytest.mark.parametrize("font", ["modern", "times", "sans"])
@pytest.mark.parametrize(
    ("text", "count"),
    [
        (r"$\gap{D_\psi[\theta:\theta_0]} - \frac{1}{2}\sqrt{x} = \num{-0.5}^{\circ}$", 12),
        (r"Größe: \e{côté $\hat\eta'$}, 5\%", 7),
        (r"$\left(\frac{a}{b}\right) = \e{c}$", 2),
        (r"$\bf a = b$", 1),
    ],
)
def test_terms_lie_where_the_whole_has_them(text, count, font):
    whole, terms = cut(text, font)
    apart, together = points(*(term.words for term in terms)), points(whole)
    assert (len(terms), len(apart)) == (count, len(together))
    assert np.abs(apart[:, None] - together).min(axis=1).max() < 0.5  # pixels


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        (r"$a + b = c$", r"$a+b = c + \cross{d}$", "a+b=c"),
        (r"$θ_{0} = \e{\psi(x)}$", r"so $\theta_0 = \psi(x)$", "θ₀=ψ(x)"),
        (rf"${KL}[P:Q] = {KL}[Q:R]$", rf"${KL}[Q:P] = {KL}[R:Q]$", "KL[:]=KL[:]"),
        (r"$x = y + \cross{\mathrm{rest}}$", r"$\cross{\mathrm{rest}} = u \cdot v$", "rest"),
        ("the mean of $x$", "die Länge, the mean of $y$", "themeanof"),
        ("a fit has a larger disc at $x$", "the ellipse is a guess at $t = x$", ""),
        (r"$\m{\eta} = (\mu,\ \mu^2 + \sigma^2)$", r"$\e{\theta} = (\mu/\sigma^2,\ {-1}/(2\sigma^2))$", ""),
    ],
)
def test_what_stays(old, new, kept):
    old, new = cut(old)[1], cut(new)[1]
    assert "".join(unicode(old[i].words.text) for i, _ in matched(old, new)).replace(" ", "") == kept


def film_with(*beats):
    class Walk(PlotTopic):
        def draw(self):
            return self.animate()

        def animate(self, far=1.0):
            plot = Plot("gaussian", charts=["ordinary"])
            plot.include([(3, 2)])
            plot.geodesic((0, 1), (far, 2), "m", name="way", label="")
            plot.geodesic((0, 2), (3, 1), "e", name="other", label="$E_1$")
            plot.value("way", far)
            return plot

        def script(self):
            yield beat("Two ways.", arrange("chart"), show("way", "other"))
            yield from (beat(f"Step {number}.", *moves) for number, moves in enumerate(beats))
            yield beat("The end.")

    return scenes.scene_for(Walk).film({})


def changes(film):
    return [index for index, shot in enumerate(film.shots) if visible(shot.changes, "formula")]


def shown(film, index, progress):
    return [layer for layer in film.layers(index, progress) if layer.name == "formula"]


def text_of(layers):
    return "".join(unicode(layer.shape.text) for layer in layers).replace(" ", "")


@pytest.mark.parametrize(
    ("between", "waits"),
    [
        ([], True),
        ([hide("other")], True),
        ([jump(far=2)], True),
        ([jump(far=2), hide("other")], False),
        ([sweep(1, far=2)], False),
        ([sweep(1, far=2), sweep(1, far=1)], False),
        ([arrange(), arrange("chart")], False),
        ([formula()], False),
    ],
)
def test_a_formula_waits_for_the_next_only_while_its_picture_holds(between, waits):
    film = film_with([formula(LENGTH)], [*between, formula(DOUBLE)])
    assert bool(visible(film.shots[changes(film)[1]].before, "formula")) == waits
    assert len(film.formulas(2)) == 1


def test_a_formula_that_is_held_over_is_printed_with_its_own_beat_alone():
    film = film_with([formula(LENGTH)], [formula(LENGTH), hide("other"), formula(DOUBLE)], [formula(DOUBLE)])
    length, double = film.formulas(2)
    assert [film.printed_formulas(beat) for beat in (1, 2, 3)] == [[length], [double], [double]]


def test_the_same_formula_stays_and_one_with_no_heir_leaves():
    film = film_with([formula(LENGTH)], [hide("other"), formula(LENGTH)])
    assert all(shot.state(0.5)["formula", LENGTH] == 1 for shot in film.shots if shot.beat == 2)
    assert not visible(film.shots[-1].before, "formula")


def test_the_old_formula_keeps_its_numbers_through_a_jump():
    film = film_with([formula(LENGTH)], [jump(far=2), formula(DOUBLE)])
    texts = [text_of(shown(film, changes(film)[1], progress)) for progress in (0.01, 1)]
    assert ("1.000" in texts[0], "2.000" in texts[0], "2.000" in texts[1]) == (True, False, True)


def test_shared_terms_slide_at_full_strength_and_land_on_the_plain_formula():
    film = film_with([formula(LENGTH)], [formula(DOUBLE)])
    index = changes(film)[1]
    (old,), (sliding,), (new,) = shown(film, index - 1, 1), shown(film, index, 0.3), shown(film, index, 1)
    assert (text_of([sliding]), sliding.opacity) == (text_of([old]), 1)
    assert points(new.shape).real.min() < points(sliding.shape).real.min() < points(old.shape).real.min()
    landed = points(*(layer.shape for layer in shown(film, index, 0.9999)))
    assert np.abs(landed - points(new.shape)).max() < 0.5


@pytest.mark.parametrize(
    ("before", "text", "flies"),
    [
        ([], r"$x = \e{E_1}$", "E₁"),
        ([], LENGTH, "1.000"),
        ([], r"$x = \m{E_1}$", ""),
        ([hide("other")], r"$x = \e{E_1}$", ""),
        ([formula(r"$\e{E_1}$"), formula()], r"$x = \e{E_1}$", ""),
    ],
)
def test_what_flies(before, text, flies):
    film = film_with([*before, formula(text)])
    index = changes(film)[-1]
    line = shown(film, index, 1)[0].shape.y
    assert text_of(layer for layer in shown(film, index, 0.6) if layer.shape.y > line + 10) == flies


def test_a_shots_recipe_has_the_formula_that_went_before():
    films = [
        film_with([formula(first), formula(), formula(r"$x = \e{E_1}$")]) for first in (r"$\e{E_1}$", "$y$")
    ]
    one, other = (film.recipe(changes(film)[-1]) for film in films)
    assert one != other


@pytest.mark.parametrize(
    ("scene", "members", "steps"),
    [
        (scenes.Pythagoras, {"font": "times", "notation": {"P": "p", "Q": "q^*"}, "story": ["3-5"]}, 5),
        pytest.param(scenes.TangentGap, {}, 27, marks=pytest.mark.slow),
        pytest.param(scenes.LegendreIntercept, {"font": "sans"}, 27, marks=pytest.mark.slow),
        pytest.param(scenes.ThreeGeodesics, {"story": [8, 5, 4, 3, 2]}, 27, marks=pytest.mark.slow),
    ],
)
def test_text_stays_clear_all_through_a_change(scene, members, steps):
    film = type("Told", (scene,), members).film({})
    moments = [(index, step / steps) for index in changes(film) for step in range(1, steps)]
    assert max(len(shown(film, *moment)) for moment in moments) > 3
    assert [fault for moment in moments for fault in frame_faults(film.layers(*moment))] == []
