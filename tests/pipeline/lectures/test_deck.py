"""The HTML deck, and a lecture's movie, in a real browser."""

import shutil
from itertools import groupby
from pathlib import Path

import av
import numpy as np
import pytest

from tests.support import browser
from tests.support.browser import PHONE, opened, pixels_of
from tests.support.decks import BLUE, CARD, GREEN, HOSTILE, RED, YELLOW, built_lecture

pytestmark = pytest.mark.xdist_group("decks")  # which share their rendered chapters
chromium = browser.chromium
ENDS = [CARD, RED, GREEN, BLUE, YELLOW]

# Notes the colour in the canvas's corner at every animation frame, with the step that the page is on.
WATCH = """() => {
    window.seen = [];
    const look = () => {
        const pixel = document.querySelector("canvas").getContext("2d").getImageData(2, 2, 1, 1).data;
        seen.push([parseInt(document.querySelector("nav span").textContent), ...pixel]);
        requestAnimationFrame(look);
    };
    look();
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return built_lecture(tmp_path_factory.mktemp("deck"), ["html", "mp4"])


@pytest.fixture(scope="module")
def deck(folder, tmp_path_factory):
    """Away from every other file."""
    return Path(shutil.copy(folder / "week.html", tmp_path_factory.mktemp("alone")))


def until(page, condition):
    """Playwright's own wait needs `eval`, which the deck forbids."""
    for _ in range(500):
        if condition():
            return
        page.wait_for_timeout(20)
    pytest.fail("waited in vain")


def corner(page):
    return page.evaluate(
        "[...document.querySelector('canvas').getContext('2d').getImageData(2, 2, 1, 1).data]"
    )


def is_near(colour, wanted):
    """Without a GPU, Chromium turns video into RGB with a weight of 2 for blue, in place of 2.11."""
    return (np.abs(np.subtract(colour[:3], wanted)) <= (4, 4, 12)).all()


def rests_on(page, number):
    page.locator("canvas[aria-busy=false]").wait_for()
    assert page.text_content("nav span") == f"{number} / {len(ENDS)}"
    until(page, lambda: is_near(corner(page), ENDS[number - 1]) and corner(page)[3] == 255)
    page.evaluate("new Promise(requestAnimationFrame)")  # so that WATCH sees it before the next key


def middle(page):
    pixels = pixels_of(page)
    return pixels[len(pixels) // 2, pixels.shape[1] // 2]


@pytest.mark.slow
def test_keys_step_both_ways_and_no_frame_between_is_blank_or_wrong(chromium, deck):
    with opened(chromium, deck) as page:
        rests_on(page, 1)
        page.evaluate(WATCH)
        for number, key in enumerate(["ArrowRight", "Space", "PageDown", "ArrowDown"], 2):
            page.keyboard.press(key)
            rests_on(page, number)
            assert is_near(middle(page), ENDS[number - 1])
        page.keyboard.press("PageDown")
        rests_on(page, 5)
        for number, key in zip(
            [4, 3, 2, 1, 1], ["ArrowLeft", "PageUp", "Shift+Space", "Backspace", "ArrowUp"], strict=True
        ):
            page.keyboard.press(key)
            rests_on(page, number)
        seen = page.evaluate("new Promise((done) => requestAnimationFrame(() => done(seen)))")

    def name(pixel):
        is_end = [is_near(pixel, end) for end in ENDS]
        return is_end.index(True) + 1 if any(is_end) else "turning" if is_turning(pixel) else pixel

    assert {alpha for *_, alpha in seen} == {255}
    story = [each for each, _ in groupby(name(pixel) for _, *pixel in seen)]
    assert story == [1, 2, "turning", 3, 4, 5, 4, 3, 2, 1]
    greens = [pixel[1] for step, *pixel in seen if step == 3 and is_turning(pixel)]
    assert len(set(greens)) >= 3


def is_turning(pixel):
    """On the way from red to green."""
    share = (pixel[1] - RED[1]) / (GREEN[1] - RED[1])
    return -0.02 < share < 1.02 and is_near(pixel, RED + share * np.subtract(GREEN, RED))


def test_however_fast_the_keys_come_every_frame_is_the_lectures(chromium, deck):
    random = np.random.default_rng(8)
    presses = [
        [str(random.choice(["PageDown", "PageUp"], p=[0.62, 0.38])), int(random.choice([0, 0, 5, 20, 60]))]
        for _ in range(120)
    ]
    with opened(chromium, deck) as page:
        rests_on(page, 1)
        page.evaluate(WATCH)
        page.evaluate(
            """async (presses) => {
                for (const [key, pause] of presses) {
                    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
                    if (pause) await new Promise((done) => setTimeout(done, pause));
                }
            }""",
            [*presses, ["End", 0], ["PageUp", 0], ["PageUp", 0], ["PageDown", 0], ["PageUp", 0]],
        )
        rests_on(page, 3)
        page.wait_for_timeout(300)  # nothing that was overtaken may paint late
        assert is_near(corner(page), GREEN)
        assert page.text_content("#message") == ""
        seen = page.evaluate("seen")
    assert len({step for step, *_ in seen}) >= 4
    for _, *pixel in seen:
        assert pixel[3] == 255
        assert is_turning(pixel) or any(is_near(pixel, end) for end in ENDS)


def test_forward_finishes_a_moving_beat_and_leaves_one_that_has_stopped(chromium, deck):
    with opened(chromium, deck, "#2") as page:
        rests_on(page, 2)
        # Playing a sixteenth as fast, a clip cannot end by itself during this test.
        page.evaluate("""() => {
            const {play} = HTMLMediaElement.prototype;
            HTMLMediaElement.prototype.play = function () {
                (window.muted ??= []).push(this.muted);
                this.playbackRate = 1 / 16;
                return play.call(this);
            };
        }""")
        page.keyboard.press("Space")
        page.wait_for_timeout(300)
        page.keyboard.press("Space")
        assert page.get_attribute("canvas", "aria-busy") == "false"
        rests_on(page, 3)
        page.keyboard.press("Space")
        until(page, lambda: is_near(corner(page), BLUE))
        assert page.get_attribute("canvas", "aria-busy") == "true"
        page.keyboard.press("Space")
        assert page.text_content("nav span") == "5 / 5"
        assert page.evaluate("muted") == [True, True, False]  # only the last has a sound


def test_the_place_the_chapters_full_screen_and_a_clickers_other_keys(chromium, deck):
    with opened(chromium, deck, "#99") as page:
        rests_on(page, 5)
        page.keyboard.press("PageUp")
        until(page, lambda: page.url.endswith("#4"))
        page.reload()
        rests_on(page, 4)
        for key, colour in ((".", (0, 0, 0)), ("w", (255, 255, 255))):
            page.keyboard.press(key)
            assert (pixels_of(page) == colour).all()
            page.keyboard.press("PageDown")
            rests_on(page, 4)
        assert is_near(middle(page), BLUE)
        page.keyboard.press("F5")
        until(page, lambda: page.evaluate("Boolean(document.fullscreenElement)"))
        page.keyboard.press("f")
        until(page, lambda: page.evaluate("!document.fullscreenElement"))
        page.keyboard.press("?")
        assert page.is_visible("#help")
        for key in ("c", "ArrowDown", "Enter"):
            page.keyboard.press(key)
        rests_on(page, 5)
        assert page.locator("dialog[open]").count() == 0
        page.mouse.move(400, 300)
        page.get_by_role("button", name="Back").click()
        page.keyboard.press("Space")
        rests_on(page, 5)


def test_words_stay_text_in_the_notes_and_the_presenters_window(chromium, deck):
    with opened(chromium, deck, "#2") as page:
        assert page.title() == HOSTILE
        assert page.locator("#chapters button").all_text_contents() == [HOSTILE, HOSTILE, "Chime"]
        assert not page.is_visible("#notes")
        page.keyboard.press("n")
        assert page.locator("#notes > *").all_inner_texts() == [f"{HOSTILE} (1/3)", HOSTILE, f"Say {HOSTILE}"]
        with page.expect_popup() as popup:
            page.keyboard.press("s")
        presenter = popup.value
        assert presenter.locator("section p").all_inner_texts() == [HOSTILE, f"Say {HOSTILE}"]
        assert presenter.inner_text("[data-show=next]") == "Next: Now θ₁ turns green"
        assert is_near(middle(presenter.locator("#now")), RED)
        assert is_near(middle(presenter.locator("#next")), GREEN)
        assert presenter.evaluate("getComputedStyle(document.body).display") == "grid"
        presenter.keyboard.press("PageDown")
        rests_on(page, 3)
        assert presenter.inner_text("[data-show=count]") == "3 / 5"
        until(page, lambda: presenter.inner_text("#timer") != "0:00")
        assert page.locator("b").count() == presenter.locator("b").count() == 0


def test_taps_and_swipes_step_on_a_phone(chromium, deck):
    with opened(chromium, deck, **PHONE) as page:
        rests_on(page, 1)
        page.touchscreen.tap(300, 400)
        rests_on(page, 2)
        touch = page.context.new_cdp_session(page)
        for kind, across in (("Start", [100]), ("Move", [200]), ("Move", [300]), ("End", [])):
            points = [{"x": x, "y": 400} for x in across]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        rests_on(page, 1)
        page.keyboard.press("End")
        page.touchscreen.tap(20, 400)
        rests_on(page, 4)
        controls = page.locator("nav").bounding_box()
        assert 0 <= controls["x"] <= 390 - controls["width"]


def test_the_page_forbids_itself_the_network(deck):
    policy = deck.read_text().partition('Content-Security-Policy" content="')[2].partition('"')[0]
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert rules["default-src"] == "'none'"
    assert all(rule in ("'none'", "data:", "blob:") or rule.startswith("'sha256-") for rule in rules.values())


def test_a_clip_that_will_not_play_leaves_its_last_frame(chromium, deck, tmp_path):
    (tmp_path / "damaged.html").write_text(deck.read_text().replace('id="clip-2">', 'id="clip-2">////'))
    with opened(chromium, tmp_path / "damaged.html", "#2") as page:
        page.keyboard.press("Space")
        rests_on(page, 3)
        assert "would not play" in page.text_content("#message")


def test_the_browser_seeks_into_holds_and_motion_of_the_lectures_movie(chromium, folder):
    """Holds are made of ready-made frames, which a browser must take as the encoder's own."""
    with av.open(folder / "held.mp4") as movie:
        frames = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in movie.decode(video=0)]
    (folder / "movie.html").write_text('<body style="margin: 0"><video src="held.mp4"></video>')
    # After a card of 4 s, the bar moves for 2 s, waits for 30 s and moves back.
    with opened(chromium, folder / "movie.html") as page:
        for seconds, place in (
            (17.3, 72),
            (5, 48),
            (31.1, 72),
            (37.5, 36),
            (12.5, 72),
            (4.5, 36),
            (38.1, 24),
        ):
            number = round(10 * seconds + 0.01)
            page.evaluate(
                """(time) => new Promise((done) => {
                    const video = document.querySelector("video");
                    video.onseeked = () => requestAnimationFrame(() => requestAnimationFrame(done));
                    video.currentTime = time;
                })""",
                frames[number][0] + 0.05,
            )
            shown = pixels_of(page.locator("video"))
            assert np.abs(shown - frames[number][1]).mean() < 1.5
            assert np.flatnonzero(shown[27, :, 0] > 128).mean() + 0.5 == pytest.approx(place, abs=0.6), (
                seconds
            )
