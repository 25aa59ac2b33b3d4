"""The page, in headless Chromium."""

import shlex
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest
from playwright.sync_api import expect

from duallyflat.diagrams.core.catalog import entries
from duallyflat.diagrams.core.themes import THEMES
from tests.explorer.serving import data_of, read
from tests.support.browser import (
    PHONE,
    chromium,  # noqa: F401
    pixels_of,
)
from tests.support.painted import rgb, run


@pytest.fixture
def visit(chromium, address):  # noqa: F811
    @contextmanager
    def opened(place, **options):
        """The page may raise no error, and ask for nothing but its own server."""
        faults, own = [], (address, "blob:")
        usual = {
            "viewport": {"width": 1280, "height": 800},
            "permissions": ["clipboard-read", "clipboard-write"],
        }
        with chromium.new_context(**usual | options) as context:
            context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
            context.on("console", lambda message: message.type == "error" and faults.append(message.text))
            context.on("weberror", lambda failure: faults.append(failure.error.message))
            page = context.new_page()
            page.goto(f"{address}#{place}")
            yield settled(page)
        assert faults == []

    return opened


def settled(page):
    page.wait_for_selector("main[aria-busy=false]", timeout=90_000)
    return page


def params_of(page):
    return dict(parse_qsl(settled(page).url.partition("?")[2]))


def centre(page, spot):
    box = page.locator(f'[data-spot="{spot}"]').bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def drag(page, spot, by):
    start = centre(page, spot)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*(start + by), steps=5)
    page.mouse.up()


def readouts(page):
    return dict(
        zip(*(page.locator(f"#values {tag}").all_inner_texts() for tag in ("dt", "dt + dd")), strict=True)
    )


def assert_true_readouts(page, topic):
    values = data_of(topic, params_of(page))["values"]
    assert list(readouts(page)) == list(values)
    for name, text in readouts(page).items():
        assert read(text) == pytest.approx(np.ravel(values[name]), rel=1e-5, abs=1e-12)


def copied(page, name):
    page.click(f"[data-copies={name}]")
    expect(page.locator(f"[data-copies={name}]")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def type_in(page, key, text):
    page.fill(f"#text-{key}", text)
    page.keyboard.press("Enter")
    settled(page)


@pytest.mark.parametrize("options", [{}, pytest.param(PHONE, marks=pytest.mark.slow)], ids=["desk", "phone"])
@pytest.mark.slow
def test_every_topic_loads(visit, options):
    with visit("", **options) as page:
        for name, entry in entries().items():
            page.select_option("#topic", name)
            expect(page.locator("h1")).to_have_text(entry.message, timeout=40_000)
            assert page.locator("#error").is_hidden() and readouts(page), name
            assert page.locator("#panels path").count() > 10 and page.locator("[type=range]").count(), name
            assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], name


def test_a_drag_gives_the_numbers_of_the_data_command_and_the_address_keeps_them(visit):
    with visit("three-geodesics") as page:
        for spot, key in (("natural/Q/0", "q"), ("expectation/P/0", "p")):
            before = readouts(page)
            drag(page, spot, (-12, -16))
            assert key in params_of(page) and readouts(page) != before
            assert_true_readouts(page, "three-geodesics")
        picture = page.inner_html("#panels")
        page.reload()
        assert settled(page).inner_html("#panels") == picture


def test_what_is_copied_and_downloaded_is_what_is_on_screen(visit, in_empty_folder):
    with visit("pythagoras?family=categorical") as page:
        drag(page, "chart/R/0", (15, 20))
        assert set(params_of(page)) == {"family", "leg", "tilt"}
        page.select_option("#venue", "jmlr")
        page.select_option("#format", "svg")
        command, entry = copied(settled(page), "figure"), copied(page, "manifest")
        with page.expect_download() as download:
            page.click("#download")
        downloaded, shown = Path(download.value.path()).read_bytes(), params_of(page)
    Path("duallyflat.toml").write_text(entry)
    assert run("build").exit_code == 0 and run(*shlex.split(command)[1:]).exit_code == 0
    assert Path("assets/pythagoras.svg").read_bytes() == Path("pythagoras.svg").read_bytes() == downloaded
    assert f"leg = {shown['leg']}; tilt = {shown['tilt']}.".encode() in downloaded


def test_a_bad_formula_shows_its_error_and_keeps_the_picture(visit):
    with visit("tangent-gap") as page:
        picture = page.inner_html("#panels")
        assert "ψ" in page.locator("#caption sub").all_inner_texts() and "_" not in page.inner_text(
            "#caption"
        )
        page.select_option("#choice-potential", "a formula…")
        type_in(page, "potential", "x*log(x")
        expect(page.locator("#error")).to_contain_text("potential: cannot read")
        assert page.inner_html("#panels") == picture and params_of(page) == {}
        type_in(page, "potential", "x*log(x) + x^2/2")
        assert page.locator("#error").is_hidden() and params_of(page) == {"potential": "x*log(x) + x^2/2"}
        assert_true_readouts(page, "tangent-gap")


def test_an_error_shows_by_its_field_and_does_not_hold_up_the_options(visit):
    with visit("pythagoras?tilt=10", **PHONE) as page:
        page.locator("#text-leg").evaluate("field => field.scrollIntoView()")
        type_in(page, "leg", "long")
        expect(page.locator("#error")).to_be_in_viewport()
        page.select_option("#venue", "jmlr")
        assert params_of(page) == {"tilt": "10", "venue": "jmlr"} and "jmlr" in page.inner_text("#figure")
        assert page.input_value("#text-leg") == "1.8" and page.locator("#error").is_hidden()


@pytest.mark.parametrize("place, error", [("half-plane?p=0,-1", "p: "), ("half-plain", "unknown topic")])
def test_a_bad_address_shows_its_error_and_a_picture(visit, place, error):
    with visit(place) as page:
        expect(page.locator("#error")).to_contain_text(error)
        assert readouts(page)


def test_keys_move_points_and_sliders(visit):
    with visit("pythagoras") as page:
        page.locator('[data-spot="chart/Q/0"]').focus()
        for _ in range(2):
            page.keyboard.press("Shift+ArrowDown")
        mean, width = read(params_of(page)["q"])
        assert mean == 0 and 1.6 < width < 1.95
        for label, key, expected in (("tilt", "tilt", "3"), ("p σ", "p", "-1.5,1.23")):
            page.get_by_role("slider", name=label).focus()
            for _ in range(3):
                page.keyboard.press("ArrowRight")
            assert params_of(page)[key] == expected
        assert_true_readouts(page, "pythagoras")


def test_a_finger_drags_a_point_and_not_the_page(visit):
    with visit("half-plane", **PHONE) as page:
        x, y = centre(page, "plane/P/0")
        touch = page.context.new_cdp_session(page)
        for kind, rises in (("touchStart", [0]), ("touchMove", [20]), ("touchMove", [40]), ("touchEnd", [])):
            points = [{"x": x, "y": y - rise} for rise in rises]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        expect(page.locator("#text-p")).not_to_have_value("-2,0.7")
        assert read(params_of(page)["p"])[1] > 1 and page.evaluate("scrollY") == 0
        assert_true_readouts(page, "half-plane")


def test_on_a_phone_the_picture_stays_in_view_while_a_slider_moves(visit):
    with visit("pythagoras", **PHONE) as page:
        slider = page.get_by_role("slider", name="tilt")
        slider.evaluate("slider => slider.scrollIntoView({block: 'end'})")
        assert page.locator("#stage").bounding_box()["y"] < 0
        slider.hover()
        page.mouse.down()
        slider.hover(position={"x": 250, "y": 18}, force=True)
        assert page.locator("#stage").bounding_box()["y"] == 0
        page.mouse.up()
        assert float(params_of(page)["tilt"]) > 20 and page.locator("#stage").bounding_box()["y"] < 0


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    with visit("three-geodesics", color_scheme="dark") as page:
        for theme in ("dark", "light"):
            pixels = pixels_of(settled(page).locator("#panels"))
            assert (pixels[0, 0] == rgb(THEMES[theme]["background"])).all()
            assert all((pixels == rgb(THEMES[theme][role])).all(axis=-1).any() for role in ("e", "m", "ink"))
            assert f"--theme {theme}" in page.inner_text("#figure")
            page.click("#theme")


def test_a_slow_topic_can_be_left_at_once(visit):
    with visit("half-plane") as page:
        with page.expect_response(lambda reply: "dropout-network" in (reply.request.post_data or "")) as slow:
            with page.expect_request("**/picture"):
                page.evaluate("location.hash = 'dropout-network?hidden=12'")
            page.select_option("#topic", "hessian")
        assert "a newer request" in slow.value.json()["error"]
        expect(page.locator("h1")).to_have_text(entries()["hessian"].message)
