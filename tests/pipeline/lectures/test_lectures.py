"""A lecture's movie: its chapters, marks and subtitles, and what a change renders again."""

import json
import shutil
from pathlib import Path

import av
import numpy as np
import pytest

from duallyflat.layout.plain import unicode
from tests.support.lectures import AWKWARD, MANIFEST, TALK, colours_of, cues_of
from tests.support.painted import film_of, run
from tests.support.projects import build, contents, edit, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

FILES = {"week.mp4", "week.srt", "week.vtt", "week.txt"}


@pytest.fixture(autouse=True)
def project(in_empty_folder):
    write({"talk.py": TALK, "duallyflat.toml": MANIFEST})


def packets(path):
    """A key frame is given as its pixels, since joining numbers it afresh."""
    with av.open(path) as container:
        pixels = [frame.to_ndarray().tobytes() for frame in container.decode(video=0)]
    with av.open(path) as container:
        found = [packet for packet in container.demux(video=0) if packet.size]
        return [pixels[n] if packet.is_keyframe else bytes(packet) for n, packet in enumerate(found)]


def rendered(*options):
    result = run("build", *options)
    assert result.exit_code == 0, result.output
    return {
        line.removeprefix("rendered ") for line in result.stderr.splitlines() if line.startswith("rendered")
    }


def test_the_chapters_own_packets_follow_a_title_card_with_marks_and_subtitles(capfd):
    edit("duallyflat.toml", '["json"]', '["mp4", "srt"]')
    result = run("build")
    assert "week.txt: YouTube will show no chapters" in result.stderr + capfd.readouterr().err
    assert contents().keys() >= FILES
    whole, gap = packets("assets/week.mp4"), packets("assets/gap.mp4")
    assert whole[16:] == packets("assets/colours.mp4") + gap
    content = Path("assets/week.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    with av.open("assets/week.mp4") as movie:
        marks = [
            (c["metadata"]["title"], c["start"] * c["time_base"], c["end"] * c["time_base"])
            for c in movie.chapters()
        ]
        assert (movie.metadata["title"], movie.streams.audio) == ("Week one", ())
        assert [frame.time for frame in movie.decode(video=0)] == [n / 4 for n in range(len(whole))]
    film = film_of("tangent-gap", {"probe": 2.5})
    assert marks == [("Three Colours", 0, 8.5), (film.title, 8.5, len(whole) / 4)]
    assert Path("assets/week.txt").read_text() == f"00:00 Three Colours; {film.title}\n"

    cues = cues_of("assets/week.srt")
    assert cues == cues_of("assets/week.vtt") == cues_of("assets/week.mp4")
    assert cues[:2] == [(4, 5, "First red"), (7, 8.5, "Last blue")]
    alone = cues_of("assets/gap.srt")
    assert [text for *_, text in cues[2:]] == [text for *_, text in alone]
    assert [start for start, *_ in cues[2:]] == pytest.approx([start + 8.5 for start, *_ in alone], abs=0.002)
    assert alone[0][0] == pytest.approx(film.captioned(0), abs=0.13)


@pytest.mark.slow
def test_a_change_renders_its_own_chapter_and_no_other():
    edit("duallyflat.toml", 'formats = ["json"]', 'formats = []\nbeats = "1"')
    assert rendered() == {"title", "colours", "gap"}
    assert stale() == {}
    plays = Path("log").read_text()
    edit("duallyflat.toml", "probe = 2.5", "probe = 1.5")
    assert stale()["week.mp4"] == ["chapters changed: gap"]
    assert rendered() == {"gap"}
    edit("duallyflat.toml", "Week one", "Week two")
    assert rendered() == {"title"}
    assert Path("log").read_text() == plays
    edit("talk.py", "#0000FF", "#FFFFFF")
    assert stale()["week.mp4"] == ["talk.py changed"]
    assert rendered() == {"colours"}
    assert colours_of("assets/week.mp4")[30] == pytest.approx([255] * 3, abs=3)


def test_a_warm_build_renders_nothing_unless_it_is_forced():
    edit("duallyflat.toml", '["colours", "gap"]', '["colours"]')
    build("--only", "week.mp4", "-o", "cold")
    assert rendered("--only", "week.mp4", "-o", "warm") == set()
    assert contents("warm") == contents("cold")
    assert rendered("--only", "week.mp4", "-o", "warm", "--force") == {"title", "colours"}


@pytest.mark.slow
def test_warm_cold_and_sharded_builds_give_the_same_folder(cache):
    build("-o", "cold", "-j", "1")
    assert rendered("-o", "warm") == set()
    assert rendered("-o", "warm", "--force") == {"title", "colours", "gap"}
    shutil.rmtree(cache)
    shards = [build("-o", "shards", "--shard", f"{number}/2") for number in (1, 2)]
    assert sorted(len(FILES & set(shard)) for shard in shards) == [0, 4]
    build("-o", "shards")
    assert contents("cold") == contents("warm") == contents("shards")


def test_a_chapter_needs_no_file_of_its_own():
    edit("duallyflat.toml", 'formats = ["json"]', 'formats = []\nbeats = "2-3"')
    edit("duallyflat.toml", '"colours", "gap"', '"gap"')
    assert not any(name.startswith("gap") for name in build("--dry-run"))
    build("--only", "week.srt")
    captions = [unicode(film_of("tangent-gap", {"probe": 2.5}).caption(beat)) for beat in (1, 2)]
    assert " ".join(text for *_, text in cues_of("assets/week.srt")).split() == " ".join(captions).split()


def test_a_broken_chapter_is_named_and_the_old_lecture_stays():
    edit("duallyflat.toml", '["colours", "gap"]', '["colours"]')
    build("--only", "week")
    before = contents()
    edit("talk.py", "self.wait(1.5)", "1 / 0")
    assert build("--only", "week", expect=1)["week.mp4"]["error"].startswith(
        "colours: talk.py:20: ZeroDivisionError"
    )
    assert contents() == before


def test_titles_and_captions_stay_text():
    edit("duallyflat.toml", '["colours", "gap"]', '["colours"]\nscript = "words.toml"')
    edit("duallyflat.toml", '"Week one"', json.dumps(AWKWARD))
    write({"words.toml": f"[colours]\ntitle = {json.dumps(AWKWARD)}\n1.caption = {json.dumps(AWKWARD)}"})
    build("--only", "week")
    with av.open("assets/week.mp4") as movie:
        assert movie.metadata["title"] == movie.chapters()[0]["metadata"]["title"] == AWKWARD
    assert Path("assets/week.txt").read_text() == f"00:00 {AWKWARD}\n".replace("<", "＜").replace(">", "＞")
    for name in ("week.srt", "week.vtt"):
        start, end, text = cues_of(f"assets/{name}")[0]
        assert text.replace("\n", " ") == AWKWARD
        # The beat lasts a second, and waits for its caption to be read.
        assert len(AWKWARD) / (end - start) <= 20
    assert np.count_nonzero(colours_of("assets/week.mp4")[:, 0] > 250) >= 4 * (end - start)


@pytest.mark.slow
def test_the_author_and_the_date_are_on_the_card_and_in_the_tags():
    edit("duallyflat.toml", '["colours", "gap"]', '["colours"]')
    build("--only", "week.mp4")
    edit("duallyflat.toml", 'title = "Week one"', 'title = "Week one"\ndate = 2027-01-18')
    edit("duallyflat.toml", "[defaults]", '[defaults]\nauthor = ["Équipe A", "R&D"]')
    assert rendered("--only", "week.mp4") == {"title"}
    with av.open("assets/week.mp4") as movie:
        assert (movie.metadata["artist"], movie.metadata["date"]) == ("Équipe A, R&D", "2027-01-18")
        assert next(movie.decode(video=0)).to_ndarray(format="gray")[36:45].max() > 50


def test_a_single_video_has_subtitles_beside_it_from_its_own_subcaptions():
    edit("talk.py", "self.wait(1)", "self.wait(1); self.next_section(skip_animations=True); self.wait(9)")
    edit(
        "talk.py",
        "run_time=2",
        'run_time=2, subcaption="Turning", subcaption_duration=1, subcaption_offset=0.5',
    )
    assert run("video", "talk.py:ThreeColours", "--subtitles", "-q", "l", "-o", "a.b.mp4").exit_code == 0
    assert cues_of("a.b.srt") == cues_of("a.b.vtt")
    (_, turning, last) = cues_of("a.b.srt")
    assert turning == (pytest.approx(1.5, abs=0.04), pytest.approx(2.5, abs=0.04), "Turning")
    assert last[1] == pytest.approx(len(packets("a.b.mp4")) / 15, abs=0.001)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"colours", "gap"', '"colours", "gab"', ["lecture 'week'", "chapter", "gap"]),
        ('["colours", "gap"]', "[]", ["chapters", "from 1"]),
        ('chapters = ["colours", "gap"]', "", ["chapters"]),
        ("lectures.week", "lectures.Gap", ["same name"]),
        ('title = "Week one"', 'formats = ["gif"]', ["a lecture has no gif"]),
        ('title = "Week one"', 'voice = "Amy"', ["voice", "en_US-ljspeech-medium"]),
        ('title = "Week one"', 'voice = "amy.onnx"', ["voice", "no file 'amy.onnx'"]),
        ('title = "Week one"', 'script = "none.toml"', ["script", "duallyflat script"]),
        ('title = "Week one"', 'recordings = "none"', ["recordings", "no folder"]),
        ('title = "Week one"', "transparent = true", ["key", "transparent"]),
        ("Week one", "Week 一", ["U+4E00", "`font`"]),
        ("Week one", "Week $\\\\nope$", ["cannot set", "nope"]),
        ("probe = 2.5", "probe = 'x'", ["probe"]),
        ('title = "Week one"', "formats = []", ["lecture 'week'", "formats"]),
        (
            "[lectures.week]",
            "[assets.idle]\ntopic = 'hessian'\nformats = []\n[lectures.week]",
            ["only a chapter"],
        ),
    ],
)
def test_a_bad_lecture_is_refused_before_anything_is_made(old, new, words):
    edit("duallyflat.toml", old, new)
    result = run("build", "--only", "*.mp4")
    assert result.exit_code == 2, result.output
    assert all(word in result.stderr for word in words), result.stderr
    assert not Path("assets").exists()
