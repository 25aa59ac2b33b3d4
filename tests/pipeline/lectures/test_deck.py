"""The HTML deck, and a lecture's movie, in a real browser."""

import json
import re
import shutil
from itertools import groupby
from pathlib import Path

import av
import numpy as np
import pytest

from duallyflat.pipeline.spec.phrases import PHRASES
from tests.support import browser
from tests.support.browser import PHONE, opened, pixels_of
from tests.support.decks import (
    BLUE,
    ENDS,
    GREEN,
    HOSTILE,
    PAPER,
    RED,
    built_lecture,
    corner,
    is_near,
    middle,
    rests_on,
    until,
)

pytestmark = pytest.mark.xdist_group("decks")  # which share their rendered chapters
chromium = browser.chromium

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
# Playing a sixteenth as fast, a clip cannot end by itself during a test.
SLOWLY = """() => {
    const {play} = HTMLMediaElement.prototype;
    HTMLMediaElement.prototype.play = function () {
        (window.clips ??= []).push(this);
        this.playbackRate = 1 / 16;
        return play.call(this);
    };
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return built_lecture(tmp_path_factory.mktemp("deck"), ["html", "mp4"])


@pytest.fixture(scope="module")
def deck(folder, tmp_path_factory):
    """Away from every other file."""
    return Path(shutil.copy(folder / "week.html", tmp_path_factory.mktemp("alone")))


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


@pytest.mark.parametrize("pause", [0, 200])
def test_a_second_press_finishes_a_beat_that_moves_however_faintly(chromium, folder, pause):
    with opened(chromium, folder / "faint.html", "#2") as page:
        page.evaluate(SLOWLY)
        page.keyboard.press("PageDown")
        page.wait_for_timeout(pause)
        page.keyboard.press("PageDown")
        assert page.text_content("nav span") == "3 / 4"
        assert page.get_attribute("canvas", "aria-busy") == "false"
        page.keyboard.press("PageDown")
        assert page.text_content("nav span") == "4 / 4"


def test_a_press_goes_on_from_a_beat_that_only_waits_or_sounds(chromium, folder, deck):
    with opened(chromium, folder / "faint.html", "#2") as page:
        page.evaluate(SLOWLY)
        page.keyboard.press("Space")
        page.evaluate("clips[0].currentTime = 1.1")
        assert page.get_attribute("canvas", "aria-busy") == "true"
        page.keyboard.press("Space")
        assert page.text_content("nav span") == "4 / 4"
    with opened(chromium, deck, "#2") as page:
        page.evaluate(SLOWLY)
        for _ in range(4):
            page.keyboard.press("Space")
        assert page.text_content("nav span") == "5 / 5"
        assert page.evaluate("clips.map((each) => each.muted)") == [True, False]  # only the last has a sound


def test_a_step_that_neither_moves_nor_sounds_has_no_clip(folder):
    for name, motions, clips in (("week", [0, 0, 1, 0, 0], ["2", "4"]), ("faint", [0, 0, 1, 0], ["2"])):
        text = (folder / f"{name}.html").read_text()
        assert [
            json.loads(each)["motion"] for each in re.findall('class="step">(.*)</script>', text)
        ] == motions
        assert re.findall(r'id="clip-(\d+)"', text) == clips


def test_the_margins_are_the_scenes_and_the_left_fifth_is_the_pictures(chromium, folder):
    """The picture is 480 wide, from 360 on."""
    with opened(chromium, folder / "faint.html", "#4", viewport={"width": 1200, "height": 270}) as page:
        until(page, lambda: is_near(corner(page), PAPER))
        margin, inside = pixels_of(page)[5, [5, 365]]
        assert np.abs(margin - inside).max() <= 2
        for across, number in ((450, 3), (100, 2), (462, 3)):
            page.mouse.click(across, 100)
            assert page.text_content("nav span") == f"{number} / 4"
        assert not page.is_visible("#caption")


def test_the_page_is_in_the_lectures_language_and_names_its_author(chromium, folder):
    with opened(chromium, folder / "faint.html") as page:
        assert page.get_attribute("html", "lang") == "fr"
        facts = [page.get_attribute(f"meta[name={name}]", "content") for name in ("author", "date")]
        assert facts == ['A & "B"', "18 janvier 2027"]
        assert page.get_by_role("button", name=f"<{PHRASES.index('Back')}>").is_visible()
    text = re.sub(
        "<(style|script|script type=.text/plain.[^>]*)>.*?</(style|script)>",
        "",
        (folder / "faint.html").read_text(),
        flags=re.DOTALL,
    )
    assert set(re.findall(r"\b[A-Z][a-z]+", text.partition("<title>")[2])) == {"Faint"}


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


def test_taps_and_swipes_step_on_a_phone_which_shows_the_caption_as_text(chromium, deck):
    with opened(chromium, deck, **PHONE) as page:
        rests_on(page, 1)
        page.touchscreen.tap(300, 400)
        rests_on(page, 2)
        caption, picture = (page.locator(each).bounding_box() for each in ("#caption", "canvas"))
        assert page.inner_text("#caption") == HOSTILE and caption["y"] > picture["y"] + picture["height"]
        assert page.eval_on_selector("#caption", "p => parseFloat(getComputedStyle(p).fontSize)") >= 16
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
