"""Pages of other shapes than 16:9: their words, their panels, and the files that have them."""

from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from duallyflat.layout.style import VIDEO
from duallyflat.scenes.engine.page import WIDE, Page, page_box
from duallyflat.scenes.engine.title_card import TitleCard
from duallyflat.scenes.moves import arrange, beat, formula, show
from tests.scenes.test_motion import IN_A_ROW, faults_in_motion, scripted
from tests.scenes.test_stories import told, walk
from tests.support.cases import TOPICS
from tests.support.layout_check import frame_faults
from tests.support.motion import blank_moments
from tests.support.painted import film_of, framed, run

UPRIGHT, SQUARE = (1080, 1920), (1080, 1080)
SHAPES = [UPRIGHT, (1080, 1350), SQUARE, (1440, 1080), (1920, 1200), (2560, 1080), (16, 8192)]
SAMPLE = np.random.default_rng(7).choice(sorted(TOPICS), 4, replace=False).tolist()
WORDS = "A sentence about straight lines in curved spaces. "


@pytest.mark.parametrize("size", [(854, 480), (1366, 768), (32, 18), (3840, 2160)])
def test_every_quality_has_the_usual_page(size):
    assert page_box(size) == WIDE


@pytest.mark.parametrize("size", SHAPES)
def test_long_words_keep_to_their_places(size):
    page, title = Page(size, VIDEO), "The long title of a lecture on information geometry"
    assert page.whole.width / page.whole.height == pytest.approx(max(size[0] / size[1], 1 / 3), rel=1e-3)
    text = page.formula_lines(r"$\qquad$".join([r"$\sqrt{a} + b = c + d$"] * 6), str)
    line = page.formula(text, page.formula_form([text]))
    assert line.size >= (30 if page.is_wide else 26)
    for count in (1, 2, 5):
        above = page.title(title).box, page.message(WORDS * 2, title).box, page.panels(title, WORDS * 2)
        boxes = [*above, line.box, page.caption(WORDS * count).box]
        assert all(upper.bottom >= lower.top for upper, lower in pairwise(boxes))
        assert all(page.safe.grown(1).holds(box.corners()).all() for box in boxes)


@pytest.mark.parametrize("size", [UPRIGHT, SQUARE])
def test_a_caption_is_larger_than_on_a_shrunken_wide_page(size):
    page, wide = Page(size, VIDEO), Page((1920, 1080), VIDEO)
    assert page.caption(WORDS).size / page.whole.width > 1.6 * wide.caption(WORDS).size / WIDE.width


@pytest.mark.parametrize("size", SHAPES)
def test_the_title_card_fits(size):
    words = {"title": "Dually flat spaces and their two kinds of line", "message": WORDS * 2}
    with framed(size):
        card = type("Card", (TitleCard,), words | {"params": {"author": WORDS * 2, "date": "Spring"}}).film()
    assert frame_faults(card.layers(0, 1), card.page) == []


def test_panels_are_stacked_and_a_connector_points_from_one_to_the_other():
    film = film_of("dual-charts", size=UPRIGHT)
    state = film.shots[-1].state(1)
    panels = film.panels(state, film.diagram(state))
    upper, link, lower = (panels[key].view.box for key in ("natural", "link", "expectation"))
    assert upper.bottom > link.top > link.bottom > lower.top
    assert upper.left == lower.left
    (start, end), *_ = map(panels["link"].view.to_page, panels["link"].panel.marks["forth"].lines)
    assert start[0] == end[0]
    assert start[1] > end[1]


def test_a_plot_and_its_story_stay_clear_and_never_go_blank():
    with framed(UPRIGHT):
        film = told(walk, IN_A_ROW)
    assert (blank_moments(film), faults_in_motion(film)) == ([], {})


def test_terms_do_not_cross_as_a_formula_takes_another_line():
    terms = [rf"$\e{{\psi(\theta_{n})}} = \m{{a_{n}}} + b_{n}$" for n in range(4)]
    texts = [r"$\qquad$".join(each) for each in (terms[1:3], terms, terms[2:])]
    with framed(UPRIGHT):
        film = scripted(beat("Sums.", arrange("chart"), show("way"), *map(formula, texts)))
    changes = [index for index, shot in enumerate(film.shots) if ("formula", texts[1]) in shot.changes]
    assert "\n" in next(each.shape.text for each in film.layers(changes[0], 1) if each.name == "formula")
    moments = [(index, step / 12) for index in changes for step in range(12)]
    assert [fault for moment in moments for fault in frame_faults(film.layers(*moment), film.page)] == []


def test_a_longer_caption_changes_no_other_beat():
    def film(caption):
        with framed(SQUARE):
            return scripted(beat("One.", arrange("chart"), show("way")), beat(caption), beat("Three."))

    short, long = film("Two."), film(WORDS * 3)
    first = [index for index, shot in enumerate(short.shots) if shot.beat == 0]
    assert [*map(short.recipe, first)] == [*map(long.recipe, first)]


@pytest.mark.slow
@pytest.mark.parametrize(("topic", "size"), [*zip(SAMPLE, [UPRIGHT, SQUARE] * 2, strict=True)])
def test_topics_stay_clear_as_they_move(topic, size):
    assert faults_in_motion(film_of(topic, size=size)) == {}


@pytest.mark.slow
@pytest.mark.usefixtures("in_empty_folder")
def test_a_still_fills_an_upright_frame_as_pixels_and_as_vectors():
    for name in ("a.png", "a.pdf"):
        assert run("video", "tangent-gap", "--size", "180x320", "--still", "last", "-o", name).exit_code == 0
    pixels = np.asarray(Image.open("a.png"), dtype=int)
    inked = np.flatnonzero((np.abs(pixels - pixels[0, 0]) > 40).any(axis=(1, 2)))
    assert inked[0] < 20
    assert inked[-1] > 290
    box = PdfReader("a.pdf").pages[0].mediabox
    assert box.height / box.width == pytest.approx(16 / 9, rel=1e-3)
