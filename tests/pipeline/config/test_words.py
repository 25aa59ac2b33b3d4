"""The lecturer's own words: the script file, and how they are set on screen."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from matplotlib.font_manager import findfont
from PIL import Image

from duallyflat.diagrams.core.markup import from_user
from duallyflat.errors import BadInput
from duallyflat.layout.fonts import MODERN
from duallyflat.layout.plain import spoken, unicode
from duallyflat.layout.typeset import typeset
from duallyflat.layout.wrapping import wrapped
from duallyflat.scenes import TangentGap
from tests.support import cases
from tests.support.cases import TYPED, USUAL, each
from tests.support.layout_check import WIDE_PAGE, frame_faults
from tests.support.lectures import AWKWARD, MANIFEST, TALK, cues_of
from tests.support.painted import film_of, run
from tests.support.projects import build, contents, edit, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (AWKWARD, AWKWARD),
        ("from $5-$6 to 7$, or $ 8 $", "from $5-$6 to 7$, or $ 8 $"),
        (
            r"\e{the $\theta_1$ chart} and $\frac{1}{2}\sigma^{-2} \le \sqrt{\hat x}$",
            "the θ₁ chart and ½σ⁻² ≤ √(x̂)",
        ),
        (r"$D_\psi[\eta_P : \log p]$ C:\new\ } \$", r"D_ψ[η_P : log p] C:\new\ } $"),
        ("ge\u0301ode\u0301sique\n  Ελληνικά Кириллица", "géodésique Ελληνικά Кириллица"),
    ],
)
def test_what_is_typed_is_what_is_shown(typed, shown):
    assert unicode(from_user(typed)) == shown
    runs = typeset(from_user(typed), MODERN).runs
    if not any(run.span.is_math for run in runs):
        assert "".join(run.span.source for run in runs) == shown


@pytest.mark.parametrize(
    ("text", "words"),
    [("a 図", r"'図' \(U\+56F3 CJK"), ("$x_図$", "outside the dollars"), ("\U000f0123", r"U\+F0123")],
)
def test_a_missing_glyph_is_named(text, words):
    with pytest.raises(BadInput, match=words):
        typeset(text, MODERN)


def test_wrapping_keeps_formulas_whole_and_colours_going():
    assert wrapped(r"aa \e{bb $x + y$ cc} dd", MODERN, 2.9) == [r"aa \e{bb}", r"\e{$x + y$}", r"\e{cc} dd"]


@pytest.mark.parametrize("count", [12, 16, 25, 34])
def test_a_long_caption_wraps_and_stays_clear_of_the_formula(count):
    caption = " ".join(["Жёлтый", r"\m{gygy $\frac{a}{b}$}", "ÅÄÖ", "λόγος"][n % 4] for n in range(count))
    film = type("Mine", (TangentGap,), {"captions": dict.fromkeys(range(1, 6), caption)}).film()
    for start, end in film.beat_times()[:5]:
        assert frame_faults(film.layers(*film.moment(end - 0.01))) == []
        assert end - start >= len(unicode(caption)) / 20
    assert WIDE_PAGE.caption(caption).size >= 24


def test_a_caption_that_cannot_be_read_is_refused():
    with pytest.raises(BadInput, match="too long"):
        WIDE_PAGE.caption("WWW " * 70)


@each(USUAL, TYPED + cases.AWKWARD)
def test_every_beat_has_speech_that_is_written_to_be_heard(topic, params):
    for beat in film_of(topic, params).script:
        said = spoken(beat.speech or "")
        assert said
        assert set(said.lower()) <= set("abcdefghijklmnopqrstuvwxyz0123456789 .,;:?!'-–é"), said


@pytest.mark.slow
def test_the_script_as_written_changes_nothing_and_as_edited_is_used():
    write({"talk.py": TALK, "duallyflat.toml": MANIFEST.replace("96x54", "320x180")})
    build("--only", "week", "-o", "before")
    assert run("script", "week").exit_code == 0
    text = Path("week.toml").read_text()
    script = tomllib.loads(text)
    assert script["colours"]["message"] == "Red, green and blue."
    assert script["gap"]["2"]["speech"] == film_of("tangent-gap", {"probe": 2.5}).speech(1)
    assert (run("script", "week").exit_code, Path("week.toml").read_text()) == (2, text)

    edit("duallyflat.toml", "chapters", 'script = "week.toml"\nchapters')
    build("--only", "week")
    assert all(contents()[name] == contents("before")[name] for name in ("week.mp4", "week.srt", "week.txt"))
    edit("week.toml", script["gap"]["2"]["caption"], "Высота над касательной")
    result = run("build", "--only", "week")
    assert [line for line in result.stderr.splitlines() if line.startswith("rendered")] == ["rendered gap"]
    assert "Высота над касательной" in [text for *_, text in cues_of("assets/week.srt")]


def test_lines_left_alone_follow_the_parameters_and_new_speech_renders_nothing():
    manifest = MANIFEST.replace('"colours", "gap"', '"gap"').replace("tangent-gap", "three-geodesics")
    write({"talk.py": TALK, "duallyflat.toml": manifest.replace("probe = 2.5", 'family = "gaussian"')})
    build("--only", "week.mp4")
    run("script", "week")
    edit("week.toml", tomllib.loads(Path("week.toml").read_text())["gap"]["3"]["speech"], "My own words.")
    edit("duallyflat.toml", "chapters", 'script = "week.toml"\nchapters')
    assert "rendered" not in run("build", "--only", "week.mp4").stderr

    edit("duallyflat.toml", "gaussian", "categorical")
    run("script", "week", "-o", "again.toml")
    assert "Gaussian" in Path("week.toml").read_text()
    assert "Gaussian" not in Path("again.toml").read_text()
    # The new script can take the old one's place.
    edit("duallyflat.toml", "week.toml", "again.toml")
    run("script", "week", "-o", "third.toml")
    assert "My own words." in Path("third.toml").read_text()


@pytest.mark.slow
def test_a_topics_script_sets_the_words_of_a_single_video():
    assert run("script", "tangent-gap", "-o", "words.toml").exit_code == 0
    edit("words.toml", TangentGap.film().title, "I")
    assert run("video", "tangent-gap", "--script", "words.toml", "-q", "l", "-o", "a.png").exit_code == 0
    assert np.ptp(np.flatnonzero((np.array(Image.open("a.png"))[:50] > 128).any(axis=(0, 2)))) < 15


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[gab.1]\ncaption = "a"', "gap"),
        ('[gap.1]\ncaptoin = "a"', "caption"),
        ('[gap.0]\ncaption = "a"', "key '0'"),
        ('[gap.40]\ncaption = "a"', "caption for beat 40"),
        ("[gap.1]\ncaption = 3", "text in quotes"),
        ('[gap.1]\ncaption = "$\\theta$"', "single quotes"),
        ('[gap.1]\ncaption = "$\\beta$"', "single quotes"),
        ('[gap.1]\ncaption = "$\\sigma$"', "single quotes"),
        ('[gap.1]\ncaption = "日本語"', "U+65E5"),
        ("[gap.1]\ncaption = '$\\val{nope}$'", "readout"),
        (f'[gap.1]\ncaption = "{"a " * 200}"', "limit is 300"),
    ],
)
def test_a_bad_script_is_refused_and_named(text, words):
    write({"talk.py": TALK, "words.toml": text, "duallyflat.toml": MANIFEST + 'script = "words.toml"'})
    result = run("build", "--only", "week.srt")
    assert (result.exit_code, words in result.stderr) == (2, True), result.output
    assert not Path("assets").exists()


@pytest.mark.parametrize(("accented", "plain"), ["ée", "ÜU", "šs", "çc"])
def test_an_accented_letter_is_the_plain_one_with_a_mark_clear_of_it(accented, plain):
    (letter,), (base,) = ([run.glyphs for run in typeset(char, MODERN).runs] for char in (accented, plain))
    body, mark = np.split(letter.path.vertices, [len(base.path.vertices)])
    assert np.array_equal(body, base.path.vertices)
    assert letter.advance == base.advance
    assert letter.bottom < -0.15 if accented == "ç" else np.median(mark[:, 1]) > base.top


def test_another_script_is_set_in_the_users_font():
    font = TTFont(findfont("DejaVu Serif"))
    for table in font["cmap"].tables:
        table.cmap |= {ord("図"): table.cmap[ord("W")]} if table.isUnicode() else {}
    font.save("mine.ttf")
    mine = type("Mine", (TangentGap,), {"font": "mine.ttf", "captions": {1: "図" * 70}}).film()
    (caption,) = (layer.shape for layer in mine.layers(*mine.moment(6)) if layer.name == "caption")
    assert [len(line) for line in caption.text.splitlines()] == [35, 35]
