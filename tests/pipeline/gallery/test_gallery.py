"""The gallery page: what it shows in a browser, the commands on it, and when it is built again."""

import html
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pytest

from duallyflat.diagrams.core.catalog import entries, entry, subjects
from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.config.entries import outputs_of
from duallyflat.pipeline.config.settings import read_settings
from duallyflat.pipeline.dependencies import record
from duallyflat.pipeline.gallery.commands import command_for
from tests.support import browser
from tests.support.browser import PHONE, opened, pixels_of
from tests.support.lectures import AWKWARD, TALK
from tests.support.painted import run
from tests.support.projects import build, contents, edit, having, stale, wait_for, write

chromium = browser.chromium
pytestmark = pytest.mark.usefixtures("in_empty_folder")

ODD = "l'été #1 100%25? <i>&amp;"
GAP = "The gap above the tangent"
PLOTS = f"""
    from matplotlib.figure import Figure

    def plot(heights=(1, 2), name="x"):
        figure = Figure((1, 1), label={AWKWARD!r})
        figure.add_subplot(title=name).plot(heights)
        return figure
"""
FIGURES = """
    gallery = true

    [assets.index]
    figure = "plots.py:plot"

    [assets.numbers]
    topic = "tangent-gap"
    formats = ["json"]
"""
SHOW = f"""
    gallery = {json.dumps(AWKWARD)}

    [defaults]
    size = "96x54"
    fps = 2

    [assets.plot]
    figure = "plots.py:plot"
    formats = ["svg"]
    params = {{ heights = [1, 0.5], name = "3" }}

    [assets."{ODD}"]
    scene = "talk.py:ThreeColours"
    formats = ["mp4", "vtt"]
    language = "fr"

    [assets.gap]
    topic = "tangent-gap"
    venue = "jmlr"
    params = {{ potential = "x^2 + exp(x)", probe = -0.123456789012 }}

    [lectures.week]
    title = "Week one"
    subtitle = "Colours"
    chapters = ["{ODD}"]
"""


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private place")
    write({"talk.py": TALK, "plots.py": PLOTS, "duallyflat.toml": SHOW}, folder)
    build(folder)
    return folder / "assets/index.html"


def commands_in(page):
    found = re.findall(r"^ *<code>(.*)</code>", Path(page).read_text(), re.MULTILINE)
    return [shlex.split(html.unescape(line)) for line in found]


def command(kind, **settings):
    (output,) = outputs_of("a", read_settings(settings | {"formats": [kind]}, Path.cwd()), Path.cwd())
    return command_for(output, ["build"])


def test_a_copy_of_the_folder_shows_everything_as_text_and_links_every_file(chromium, shown):
    shutil.copytree(shown.parent, "site #1")
    with opened(chromium, "site #1/index.html") as page:
        assert page.title() == page.inner_text("h1") == AWKWARD
        assert page.locator("h2").all_inner_texts() == ["Week one", "Plot", "Three Colours", GAP]
        messages = ["Colours", AWKWARD, "Red, green and blue.", entry("tangent-gap").message]
        assert page.locator(".message").all_inner_texts() == messages
        assert page.locator("article li:not(.files li)").all_inner_texts() == ["Three Colours"]
        links = page.eval_on_selector_all("article a", "all => all.map(a => a.href)")
        files = {Path(url2pathname(urlsplit(link).path)) for link in links}
        assert files == {
            path.resolve() for path in Path("site #1").iterdir() if path.stem not in ("index", "duallyflat")
        }
        assert page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0)") == [True, True]
        page.click("nav >> text=Three Colours")
        assert page.inner_text(":target h2") == "Three Colours"
    assert "private place" not in shown.read_text()


def test_a_video_shows_its_last_frame_and_is_fetched_only_when_played(chromium, shown):
    with opened(chromium, shown) as page:
        player, video = page.locator(".player").last, page.locator("video").last
        assert pixels_of(player)[60, 60] == pytest.approx([0, 0, 255], abs=12)
        assert page.eval_on_selector_all("video", "all => all.map(v => v.readyState)") == [0, 0]
        player.click(position={"x": 60, "y": 60})
        assert video.evaluate("v => v.controls && !v.paused")
        video.evaluate("async v => { await v.play(); v.pause() }")
        video.evaluate("v => new Promise(done => { v.onseeked = done; v.currentTime = 0.1 })")
        assert video.evaluate("v => v.duration") == pytest.approx(4.5)
        # It is paused, so its controls are up. They leave the picture alone, down to its last rows.
        shown = pixels_of(player)
        bottom = shown.shape[1] * 54 // 96
        assert np.abs(shown[[60, *range(bottom - 60, bottom - 3)], 20:-20] - [255, 0, 0]).max() <= 12
        assert shown[bottom + 3 :, :, 1].max() > 200


def test_subtitles_load_from_disk_in_their_language(chromium, shown):
    with opened(chromium, shown) as page:
        tracks = page.eval_on_selector_all(
            "track",
            """all => Promise.all(all.map(each => new Promise((done, fail) => {
                each.onload = () => done([each.srclang, [...each.track.cues].map(cue => cue.text)]);
                each.onerror = fail;
                each.track.mode = "hidden";
            })))""",
        )
    for (language, cues), wanted, name in zip(tracks, ("en", "fr"), ("week", ODD), strict=True):
        blocks = shown.with_name(f"{name}.vtt").read_text().strip().split("\n\n")[1:]
        assert cues and (language, cues) == (wanted, [block.partition("\n")[2] for block in blocks])


@pytest.mark.parametrize(("scheme", "level"), [("light", 245), ("dark", 15)])
@pytest.mark.slow
def test_it_fits_a_phone_in_either_scheme(chromium, shown, scheme, level):
    with opened(chromium, shown, color_scheme=scheme, **PHONE) as page:
        for summary in page.locator("summary").all():
            summary.tap()
        assert page.locator("details code").last.is_visible()
        assert page.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [390, 390]
        assert min(link.bounding_box()["height"] for link in page.locator(".files a").all()) >= 40
        assert pixels_of(page)[400, 2] == pytest.approx([level] * 3, abs=8)


@pytest.mark.slow
def test_each_command_makes_the_same_file(shown):
    shutil.copytree(shown.parent.parent, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("assets"))
    commands = commands_in(shown)
    assert [words[1] for words in commands] == ["build", "figure", "build", "build", "figure"]
    for program, *arguments in commands:
        assert (program, run(*arguments).exit_code) == ("duallyflat", 0)
    for name in contents(shown.parent).keys() - {"index.html", record.FILE_NAME}:
        (again,) = (path for path in (Path(name), Path("assets", name)) if path.exists())
        assert again.read_bytes() == shown.with_name(name).read_bytes(), name


@pytest.mark.parametrize(
    ("kind", "settings", "words"),
    [
        ("csv", {}, "data alpha-mean -o a.csv"),
        ("pdf", {"params": {"members": [[0.5, 0.5], [0.1, 0.9]]}}, "-s 'members=0.5,0.5;0.1,0.9' -o"),
        ("svg", {"theme": "dark", "width": "9cm", "outlines": True}, "--width 9cm --theme dark --outlines"),
        ("mov", {"quality": "l", "transparent": True, "beats": "2-"}, "--quality l --transparent --beats 2-"),
        ("gif", {"size": "64x36", "fps": 29.97}, "--size 64x36 --fps 30000/1001"),
        ("png", {"still": 2}, "video alpha-mean --still 2 -o"),
        ("png", {"sheet": True}, "video alpha-mean --sheet -o"),
        ("pdf", {"colours": {"e": "#112233"}}, "build --only a.pdf"),
        ("mp4", {"font": "sans"}, "build --only a.mp4"),
    ],
)
def test_settings_become_options_where_there_are_any(kind, settings, words):
    assert words in command(kind, topic="alpha-mean", **settings)


@pytest.mark.parametrize("value", ["/home/ada/runs.csv", ["~/runs"], "C:\\runs", "../../ada", {"a": 1}])
def test_a_path_outside_the_project_or_a_table_is_left_to_the_manifest(value):
    write({"plots.py": PLOTS, "../outside.py": PLOTS})
    assert command("pdf", figure="plots.py:plot", params={"name": value}) == "duallyflat build --only a.pdf"
    assert command("pdf", figure=f"{Path('../outside.py').resolve()}:plot") == "duallyflat build --only a.pdf"


def test_the_page_follows_the_manifest(monkeypatch):
    write(
        {
            "plots.py": PLOTS,
            "duallyflat.toml": FIGURES + '[assets.film]\ntopic = "hessian"\nformats = ["mp4"]',
        }
    )
    monkeypatch.setitem(sys.modules, "manim", None)
    assert set(having("built", build(expect=1))) == {"index.pdf", "numbers.json", "index.html"}
    assert "film" not in Path("assets/index.html").read_text()
    code = record.load(Path("assets"), force=False)["index.html"].fingerprint.code
    assert {"pipeline/templates/gallery.html", "diagrams/core/catalog.py"} <= code.keys()
    assert set(stale()) == {"film.mp4"}
    edit("duallyflat.toml", '["json"]', '["csv"]')
    assert stale()["index.html"] == ["assets changed: numbers"]


def links_and_gaps():
    page = Path("assets/index.html").read_text()
    return set(re.findall(r'(?:href|src)="([\w.]+)"', page)), re.findall("Not built: (.*)</p>", page)


@pytest.mark.slow
def test_a_failed_figure_is_named_and_its_old_file_is_not_shown():
    write({"plots.py": PLOTS, "duallyflat.toml": FIGURES})
    build()
    before = contents()
    edit("plots.py", "return figure", "1 / 0")
    report = build(expect=1)
    assert (set(having("failed", report)), set(having("built", report))) == ({"index.pdf"}, {"index.html"})
    assert links_and_gaps() == ({"numbers.json"}, ["index.pdf"])
    assert not re.search("<img|ZeroDivisionError", Path("assets/index.html").read_text())
    edit("plots.py", "1 / 0", "return figure")
    assert "some of its files had not been built" in stale()["index.html"]
    build()
    assert contents() == before


HELD = """
    import os, time
    from manim import Dot, Scene

    class First(Scene):
        def construct(self):
            self.add(Dot()).wait(60)

    class Second(First):
        def construct(self):
            while not os.path.exists("go"):
                time.sleep(0.05)
            self.add(Dot()).wait()
"""


@pytest.mark.slow
def test_the_page_comes_early_and_fills_in_around_a_playing_video(chromium):
    text = """
        gallery = true
        defaults = { size = "96x54", fps = 2 }
        assets.first.scene = "talk.py:First"
        assets.second.scene = "talk.py:Second"
        assets.plot.figure = "plots.py:plot"
    """
    write({"talk.py": HELD, "plots.py": PLOTS, "duallyflat.toml": text})
    command, index = [sys.executable, "-m", "duallyflat", "build", "-j", "1"], Path("assets/index.html")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for(lambda: index.exists() and "<video" in index.read_text())
        finally:
            process.kill()
        assert index.resolve().as_uri() in process.stderr.read()
    assert links_and_gaps() == ({"first.mp4", "plot.pdf"}, [])
    assert stale() == {"second.mp4": ["it is new"], "index.html": ["some of its files had not been built"]}
    with opened(chromium, index) as page:
        assert page.inner_text("#second .coming") == "Still to come: second.mp4"
        page.click("#first button")
        page.evaluate("window.started = document.querySelector('video')")
        Path("go").touch()
        edit("duallyflat.toml", 'First"', 'First"\nassets.first.formats = ["mp4", "png"]')
        build()
        page.wait_for_selector("#second button")
        assert page.locator("#first .files a").all_inner_texts() == ["MP4", "PNG"]
        assert page.locator(".coming, iframe").count() == 0
        assert page.evaluate("started.isConnected && !started.paused && started.currentTime > 0")
    assert not [*Path("assets").glob("*.bak")]


@pytest.mark.slow
def test_a_page_that_is_built_alone_shows_no_stale_file_and_reports_a_failure():
    write({"plots.py": PLOTS, "duallyflat.toml": FIGURES})
    build()
    edit("plots.py", "return figure", "1 / 0")
    edit("duallyflat.toml", "tangent-gap", "hessian")
    error = build("--only", "index.html", expect=1)["index.html"]["error"]
    assert "index: plots.py:7: ZeroDivisionError" in error
    assert links_and_gaps() == (set(), ["index.pdf", "numbers.json"])


@pytest.mark.slow
def test_a_failed_chapter_or_one_failed_file_of_a_lecture_leaves_the_rest():
    scenes = """
        from manim import Scene

        class Good(Scene):
            def construct(self):
                self.wait()

        class Bad(Scene):
            def construct(self):
                1 / 0
    """
    text = """
        gallery = true
        defaults = { size = "96x54", fps = 2 }
        assets.good = { scene = "talk.py:Good", formats = [] }
        assets.bad = { scene = "talk.py:Bad", formats = [] }
        lectures.one = { chapters = ["good"], formats = ["mp4", "html", "slides"] }
        lectures.two = { chapters = ["good", "bad"], formats = ["html"] }
    """
    write({"talk.py": scenes, "duallyflat.toml": text, "assets/one.mp4": "in the way"})
    assert set(having("failed", build(expect=1))) == {"one.mp4", "two.html"}
    assert links_and_gaps() == (
        {f"one.{each}" for each in ("html", "slides.pdf", "srt", "vtt", "txt")},
        ["one.mp4", "two.html"],
    )
    assert "<li>Good</li><li>bad</li>" in Path("assets/index.html").read_text()


def test_headings_tell_assets_apart_and_commands_name_the_folder_that_was_built():
    text = """
        gallery = true
        defaults.formats = ["json"]
        assets.a.topic = "tangent-gap"
        assets.b = { topic = "tangent-gap", params.probe = 1 }
        assets.c.topic = "hessian"
    """
    write({"duallyflat.toml": text})
    build("-o", "my site")
    page = Path("my site/index.html").read_text()
    titles = [f"{GAP} <small>a</small>", f"{GAP} <small>b</small>", "Bowl, trough, saddle"]
    assert re.findall('<h2 dir="auto">(.*)</h2>', page) == titles
    command = html.unescape(re.findall("Made with <code>(.*)</code>", page)[0])
    assert command == "duallyflat build -o 'my site'"
    assert not stale(*shlex.split(command)[2:])
    elsewhere = manifest.read(Path("duallyflat.toml"), {}).into(Path("../private/site"))
    assert elsewhere.outputs[-1].options.destination == ("-o", "site")
    shutil.copytree("my site", "merged")
    assert not stale("-o", "merged")


@pytest.mark.slow
def test_shards_elsewhere_make_the_same_folder(cache):
    for folder in ("here", "there"):
        write({"plots.py": PLOTS, "site.toml": FIGURES}, folder)
    build("here/site.toml")
    shutil.rmtree(cache)
    shards = [build("there/site.toml", "--shard", f"{number}/2") for number in (1, 2)]
    assert sum("index.html" in shard for shard in shards) == 1
    assert not having("built", build("there/site.toml"))
    assert contents("here/assets") == contents("there/assets")
    assert "duallyflat build ./site.toml" in Path("here/assets/index.html").read_text()


def test_with_nothing_to_do_nothing_heavy_is_loaded(shown):
    idle = [sys.executable, "-X", "importtime", "-m", "duallyflat", "build", shown.parent.parent]
    done = subprocess.run(idle, capture_output=True, text=True, check=True)
    assert done.stdout == "9 up to date\n"
    assert not re.search(r"\b(numpy|matplotlib|manim|PIL|rich|jinja2|filelock)\b", done.stderr)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("gallery = 3", "gallery: expected true, false or a title"),
        ('gallery = true\n[lectures.Index]\nchapters = ["hessian"]\nformats = ["html"]', "rename it"),
        (
            "gallery = true\n" + "".join(f'assets.a{n}.topic = "hessian"\n' for n in range(501)),
            "limit is 500",
        ),
    ],
    ids=["number", "clash", "many"],
)
def test_a_bad_gallery_is_refused(text, words):
    write({"duallyflat.toml": text})
    result = run("build")
    assert (result.exit_code, Path("assets").exists()) == (2, False)
    assert words in result.stderr


def test_only_the_built_in_gallery_has_a_page_unasked():
    write({"duallyflat.toml": 'gallery = false\nassets.a.topic = "hessian"'})
    assert set(stale()) == {"a.pdf"}
    page = manifest.gallery({"quality": "m"}).outputs[-1]
    assert (page.name, page.options.build) == ("index.html", ("build", "--quality", "m"))


@pytest.mark.slow
def test_the_built_in_gallery_is_in_teaching_order(chromium):
    assert set(build("--only", "index.html", "-q", "l")) == {"index.html"}
    with opened(chromium, "assets/index.html") as page:
        assert page.eval_on_selector_all("article", "all => all.map(a => a.id)") == list(entries())
        assert (
            page.locator("h2").all_inner_texts()
            == page.locator(".subject").all_inner_texts()
            == [*subjects()]
        )
        assert page.locator(".message").all_inner_texts() == [each.message for each in entries().values()]
        assert page.locator("video").count() == page.locator("img").count() == len(entries())
