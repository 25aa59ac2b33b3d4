"""Scripts and recordings reach the chapters that they are for, and none goes unused in silence."""

from pathlib import Path

import av
import numpy as np
import pytest

from duallyflat.errors import BadInput
from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.config.recordings import read_recordings
from tests.support.lectures import cues_of, sound_of, tone, write_sound
from tests.support.painted import run
from tests.support.projects import build, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

GAP = 'assets.gap = { topic = "tangent-gap", formats = "srt", %s }\n'
WEEK = "lectures.week = { chapters = %s, %s }\n"
PLAIN = GAP % 'theme = "dark"'


def supply(key, place, *names):
    """Words for the first beat of each chapter, which tell where they came from."""
    if key == "script":
        write({place: "".join(f"[{name}.1]\nspeech = '{place}/{name}-1.wav'\n" for name in names)})
    else:
        write({f"{place}/{name}-1.wav": "" for name in names})


def told(key, text):
    """What each chapter of each srt is given."""
    write({"duallyflat.toml": text.replace("KEY", key)})
    return {
        f"{output.asset}:{chapter.name}": said
        for output in manifest.read(Path("duallyflat.toml"), {}).outputs
        for chapter in (output.options.chapters if output.format == "srt" else ())
        for _, said in chapter.speeches + chapter.recordings
    }


@pytest.mark.parametrize("key", ["script", "recordings"])
@pytest.mark.parametrize(
    ("text", "names", "expected", "remark"),
    [
        (GAP % 'KEY = "a"', ["tangent-gap"], {"gap:gap": "a/tangent-gap"}, ""),
        ('defaults.KEY = "a"\n' + PLAIN, ["Tangent_Gap"], {"gap:gap": "a/Tangent_Gap"}, ""),
        (
            PLAIN + WEEK % ('["gap"]', 'KEY = "a"'),
            ["tangent-gap"],
            {"week:gap": "a/tangent-gap"},
            "",
        ),
        (
            PLAIN + WEEK % ('["gap", "tangent-gap"]', 'KEY = "a"'),
            ["tangent-gap"],
            {"week:tangent-gap": "a/tangent-gap"},
            "",
        ),
        (
            GAP % 'KEY = "./a"' + WEEK % ('["hessian", "pythagoras"]', 'KEY = "a"'),
            ["gap", "hessian"],
            {"gap:gap": "a/gap", "week:hessian": "a/hessian"},
            "",
        ),
        ('defaults.KEY = "a"\n' + GAP % "KEY = false", ["gap"], {}, ""),
        (GAP % 'KEY = "a"', ["gap", "hessian"], {"gap:gap": "a/gap"}, "hessian is not used"),
        (GAP % 'KEY = "a"', ["gap", "tangent-gap"], {"gap:gap": "a/gap"}, "tangent-gap is not used"),
        ('defaults.KEY = "a"\n' + GAP % 'KEY = "b"', ["gap"], {"gap:gap": "b/gap"}, "its own in b"),
    ],
)
def test_words_reach_their_chapter(key, text, names, expected, remark, capsys):
    supply(key, "a", *names)
    supply(key, "b", "gap")
    assert told(key, text) == {place: f"{said}-1.wav" for place, said in expected.items()}
    told(key, text)
    remarks = capsys.readouterr().err.splitlines()
    assert [remark in line for line in remarks] == [True] * bool(remark)


@pytest.mark.parametrize("key", ["script", "recordings"])
@pytest.mark.parametrize(
    ("text", "names", "words"),
    [
        (GAP % 'KEY = "a"', ["hessian"], "for hessian, and nothing there is for gap"),
        ('defaults.KEY = "a"\n' + PLAIN, ["hessian"], "nothing there is for gap"),
        (GAP % 'KEY = "a"', ["gap", "gapp"], "did you mean 'gap'"),
        (PLAIN + WEEK % ('["hessian"]', 'KEY = "a"'), ["hessian", "gap"], "gap does not use it"),
        ('assets.gap = { topic = "tangent-gap", KEY = "a" }', ["gap"], "no format of gap"),
        (
            'assets.hessian = { topic = "hessian", formats = [], KEY = "a" }\n'
            + WEEK % ('["hessian", "tangent-gap"]', 'KEY = "b"'),
            ["hessian"],
            "hessian has b in its place",
        ),
    ],
)
def test_words_that_would_go_unused_are_refused(key, text, names, words):
    supply(key, "a", *names)
    supply(key, "b", "tangent-gap")
    with pytest.raises(BadInput, match=words):
        told(key, text)


@pytest.mark.parametrize(
    ("key", "names", "target", "words"),
    [
        ("script", ["pythagoras"], "a.srt", "nothing for hessian"),
        ("script", ["hessian", "hesian"], "a.srt", "did you mean 'hessian'"),
        ("recordings", ["hessian", "hesian"], "a.mp4", "a/hesian-1.wav"),
        ("recordings", ["hessian"], "a.gif", "no format of hessian has narration"),
    ],
)
def test_a_command_refuses_them_too(key, names, target, words):
    supply(key, "a", *names)
    result = run("video", "hessian", f"--{key}", "a", "-o", target)
    assert (result.exit_code, words in result.stderr) == (2, True), result.output


def test_a_command_takes_its_part_of_a_shared_script():
    write({"a.toml": "hessian.1.caption = 'Mine'\npythagoras.1.caption = 'Other'"})
    result = run("video", "hessian", "--script", "a.toml", "--fps", "5", "--beats", "1", "-o", "a.srt")
    assert (cues_of("a.srt")[0][2], "not pythagoras" in result.stderr) == ("Mine", True)


def record(path, codec):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, rate=48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(tone(1).astype("f4")[None], format="fltp", layout="mono")
        frame.sample_rate = 48000
        file.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.mark.slow
def test_takes_in_any_container_and_in_sub_folders_are_heard():
    kinds = {"mp4": "aac", "webm": "libopus", "caf": "pcm_s16le", "MOV": "aac", "ts": "mp2", "mkv": "aac"}
    for beat, (kind, codec) in enumerate(kinds.items(), 1):
        record(f"takes/{'day one/hessian-' if beat % 2 else 'hessian/'}{beat}.{kind}", codec)
    strays = (
        ".DS_Store",
        "notes.txt",
        "Thumbs.db",
        "hessian-7.txt",
        "backup-2.zip",
        "hessian-1.aup3",
        ".old/a.wav",
    )
    write(dict.fromkeys(strays, "not a sound"), "takes")
    Path("takes/hessian/up").symlink_to("..")
    takes = read_recordings(Path("takes"))
    assert {beat: path.suffix[1:] for beat, path in takes.chapters["hessian"].items()} == dict(
        enumerate(kinds, 1)
    )
    assert (list(takes.chapters), takes.spare) == (["hessian"], [])

    lines = ('topic = "hessian"', 'formats = "mp4"', 'size = "64x36"', "fps = 2", 'beats = "1-2"')
    write({"duallyflat.toml": "\n".join(["[assets.mine]", *lines, 'recordings = "takes"'])})
    build()
    loud = np.flatnonzero(np.abs(sound_of("assets/mine.mp4")) > 0.05)
    assert np.count_nonzero(np.diff(loud, prepend=-1e9) > 4800) == 2


def test_a_sound_file_wins_over_its_video_and_over_older_takes():
    write_sound("takes/gap-1.wav", tone(0.1))
    write_sound("takes/old/gap-1.wav", tone(0.1))
    record("takes/gap-1.mp4", "aac")
    record("takes/whole.mp4", "aac")
    write({"takes/assets/duallyflat.record": "", "takes/assets/week-1.wav": ""})
    takes = read_recordings(Path("takes"))
    assert takes.chapters == {"gap": {1: Path("takes/gap-1.wav")}}
    assert [each.split("'")[1] for each in takes.spare] == ["gap-1.mp4", "old/gap-1.wav", "whole.mp4"]


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["gap-1.aup3"], "'gap-1.aup3' holds no sound"),
        (["gap-1.wav", "tangent-gap-2.mp4"], "'tangent-gap-2.mp4' holds no sound"),
        (["gap-1.wav", "rejected/gap-2.wav"], "move 'rejected/gap-2.wav' beside 'gap-1.wav'"),
        (["en/gap-1.wav", "fr/gap-1.wav"], "same beat"),
        (["monday/first.wav"], "name 'monday/first.wav' by its chapter and beat"),
    ],
)
def test_a_take_that_cannot_be_placed_or_read_is_refused(names, words):
    write(dict.fromkeys(names, "not a sound"), "takes")
    with pytest.raises(BadInput, match=words):
        told("recordings", GAP % 'KEY = "takes"')
