"""The deck's two windows, opened from disk in a real browser."""

import shutil
from contextlib import contextmanager

import pytest

from tests.support import browser
from tests.support.browser import opened
from tests.support.decks import GREEN, HOSTILE, RED, built_lecture, is_near, middle, rests_on, until

pytestmark = pytest.mark.xdist_group("decks")  # which share their rendered chapters
chromium = browser.chromium


@pytest.fixture(scope="module")
def deck(tmp_path_factory):
    return built_lecture(tmp_path_factory.mktemp("deck"), ["html"]) / "week.html"


def other_window(page):
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    popup.value.wait_for_load_state()
    return popup.value


def shows(presenter, number):
    until(presenter, lambda: presenter.inner_text("[data-show=count]") == f"{number} / 5")


@contextmanager
def presenting(chromium, deck):
    with opened(chromium, deck, "#2") as page:
        page.context.set_default_timeout(10_000)
        shows(presenter := other_window(page), 2)
        yield page, presenter


def test_words_stay_text_in_the_notes_and_the_presenters_window(chromium, deck):
    with presenting(chromium, deck) as (page, presenter):
        assert page.title() == HOSTILE
        assert page.locator("#chapters button").all_text_contents() == [HOSTILE, HOSTILE, "Chime"]
        assert not page.is_visible("#notes")
        page.keyboard.press("n")
        assert page.locator("#notes > *").all_inner_texts() == [f"{HOSTILE} (1/3)", HOSTILE, f"Say {HOSTILE}"]
        assert presenter.locator("#notes p").all_inner_texts() == [HOSTILE, f"Say {HOSTILE}"]
        assert presenter.inner_text("[data-show=next]") == "Next: Now θ₁ turns green"
        assert is_near(middle(presenter.locator("#now")), RED)
        assert is_near(middle(presenter.locator("#next")), GREEN)
        assert page.locator("b").count() == presenter.locator("b").count() == 0


def test_the_presenters_keys_step_the_deck_and_open_nothing_on_it(chromium, deck):
    with presenting(chromium, deck) as (page, presenter):
        presenter.keyboard.press("b")
        until(page, lambda: presenter.inner_text("[data-show=state]") == "Screen is blank")
        for key, part in (("?", "#help"), ("c", "#chapters")):
            presenter.keyboard.press(key)
            assert presenter.is_visible(part) and not page.is_visible(part)
            presenter.keyboard.press("Escape")
            assert not presenter.is_visible(part)
        for key in ("n", "s", "f"):
            presenter.keyboard.press(key)
        until(page, lambda: presenter.evaluate("Boolean(document.fullscreenElement)"))
        assert not presenter.is_visible("#notes") and not page.is_visible("#notes")
        assert (page.get_attribute("body", "data-blank"), len(page.context.pages)) == ("black", 2)
        page.keyboard.press("?")
        for keys, number in (
            (["c", "ArrowDown", "Enter"], 5),
            (["Home"], 1),
            (["w", "PageDown", "PageDown"], 2),
            (["End", "PageUp", "r"], 4),
        ):
            for key in keys:
                presenter.keyboard.press(key)
            shows(presenter, number)
            rests_on(page, number)
        assert page.locator("dialog[open]").count() == presenter.locator("dialog[open]").count() == 0
        assert page.text_content("#message") == ""
        presenter.evaluate("dispatchEvent(new KeyboardEvent('keydown', {key: 'с', code: 'KeyC'}))")
        presenter.locator("#chapters button").first.click()
        shows(presenter, 1)
        rests_on(page, 1)


@pytest.mark.parametrize(
    "mishaps",
    [
        "reload presenter, reload audience",
        pytest.param(
            "reload audience, reload presenter, close presenter, reload audience", marks=pytest.mark.slow
        ),
        pytest.param(
            "close audience, reload presenter, reload audience, close presenter", marks=pytest.mark.slow
        ),
        pytest.param("close presenter, close audience, close audience, reload both", marks=pytest.mark.slow),
    ],
)
def test_either_window_comes_back_with_the_place_and_the_timer(chromium, deck, mishaps):
    with presenting(chromium, deck) as (page, presenter):
        # The timer is started again, by a clock that is then put forward for the rest of the test.
        presenter.evaluate(
            "{ const {now} = Date; Date.now = () => now() + 6e5; timer.click(); Date.now = now }"
        )
        for each in (page, presenter):
            each.evaluate("{ const {now} = Date; Date.now = () => now() + 12e5 }")
        page.context.add_init_script("{ const {now} = Date; Date.now = () => now() + 12e5 }")
        for mishap in mishaps.split(", "):
            until(page, lambda page=page: page.url.endswith("#2"))
            page.wait_for_timeout(300)
            if mishap == "close presenter":
                presenter.close()
                page.wait_for_timeout(300)  # the browser takes a moment to tell it
                presenter = other_window(page)
            elif mishap == "close audience":
                page.close()
                presenter.reload()
                presenter.locator("#closed").wait_for()
                page = other_window(presenter)
            else:
                for each in {"audience": [page], "presenter": [presenter], "both": [page, presenter]}[
                    mishap[7:]
                ]:
                    each.reload()
            rests_on(page, 2)
            page.keyboard.press("PageUp")
            shows(presenter, 1)
            presenter.keyboard.press("PageDown")
            shows(presenter, 2)
            rests_on(page, 2)
            presenter.locator("#closed").wait_for(state="hidden")
            until(page, lambda presenter=presenter: presenter.inner_text("#timer").startswith("10:"))


@pytest.mark.slow
def test_the_presenter_follows_a_deck_that_was_built_again_but_not_another(chromium, deck, tmp_path):
    own, other = (shutil.copy(deck, tmp_path / name) for name in ("own.html", "other.html"))
    with presenting(chromium, own) as (page, presenter):
        own.write_text(deck.read_text().replace("turns green", "goes green"))
        page.reload()
        until(page, lambda: presenter.inner_text("[data-show=next]").endswith("goes green"))
        page.goto(f"{other.as_uri()}#4")
        presenter.keyboard.press("Home")
        presenter.locator("#closed").wait_for()
        shows(presenter, 2)
        rests_on(page, 4)


@pytest.mark.slow
def test_a_clip_whose_sound_is_forbidden_plays_without_it(chromium, deck):
    with presenting(chromium, deck) as (page, presenter):
        page.evaluate("""() => {
            const {play} = HTMLMediaElement.prototype;
            HTMLMediaElement.prototype.play = function () {
                window.played = this.muted;
                return this.muted ? play.call(this) : Promise.reject(new DOMException("", "NotAllowedError"));
            };
        }""")
        for key in ("End", "r"):
            presenter.keyboard.press(key)
        until(page, lambda: "For sound" in presenter.text_content("#message"))
        assert page.evaluate("played") and page.text_content("#message") == ""
