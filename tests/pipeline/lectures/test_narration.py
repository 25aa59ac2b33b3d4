"""Speech from Piper or from recordings: its timing, its loudness and its subtitles."""

import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from pyloudnorm import Meter

from tests.support.lectures import (
    MANIFEST,
    TALK,
    VOICE,
    colours_of,
    cues_of,
    onsets,
    sound_of,
    tone,
    write_sound,
)
from tests.support.painted import film_of, run
from tests.support.projects import build, contents, edit, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def lecture(*lines):
    write({"talk.py": TALK, "duallyflat.toml": MANIFEST.replace(', "gap"]', "]") + "\n    ".join(lines)})


def test_a_beat_holds_until_its_recording_ends_and_all_are_as_loud():
    lecture('recordings = "takes"')
    write_sound("takes/colours-1.wav", tone(3, 0.02, 22050), 22050)
    write_sound("takes/Colours_03.WAV", np.column_stack([tone(1, 0.9, 44100)] * 2), 44100)
    write({"takes/notes.txt": "not a sound", "takes/._colours-2.wav": "nor this"})
    build("--only", "week")
    sound, colours = sound_of("assets/week.mp4"), colours_of("assets/week.mp4")
    red, blue = (np.flatnonzero(colours[:, channel] > 250) / 4 for channel in (0, 2))
    assert onsets(sound) == pytest.approx([red[0], blue[0]], abs=0.005)
    assert 3 < red[-1] - red[0] < 4.5
    assert len(blue) == 7
    for start, length in zip(onsets(sound), (3, 1), strict=True):
        # A sine of 997 Hz at full scale is -3.01 LUFS by definition.
        part = sound[round(48000 * (start + 0.2)) : round(48000 * (start + length - 0.2))]
        assert 10 * np.log10(np.mean(part**2)) == pytest.approx(-20, abs=0.8)
    with av.open("assets/week.mp4") as movie:
        assert (movie.streams.audio[0].name, movie.streams.audio[0].rate) == ("aac", 48000)

    plays = Path("log").read_text()
    write_sound("takes/colours-2.wav", tone(1))
    assert "takes/colours-2.wav is new" in stale()["week.mp4"]
    build("--only", "week")
    assert len(onsets(sound_of("assets/week.mp4"))) == 3
    assert Path("log").read_text() == plays


@pytest.mark.slow
@pytest.mark.parametrize("minutes", [2, 20])
def test_sound_is_within_a_frame_of_its_cue_after_many_minutes(minutes):
    silence, late = np.zeros(8000 * (6 * minutes - 4)), 55 * minutes
    lecture('recordings = "takes"', "fps = 29.97", 'size = "16x16"')
    edit("duallyflat.toml", '["colours"]', str(["colours"] * 11))
    write_sound("takes/colours-1.wav", np.concatenate([tone(0.5, rate=8000), silence]), 8000)
    edit("talk.py", 'square.set_fill("#0000FF")', 'square.set_fill("#0000FF"); self.add_sound("own.wav")')
    write_sound("own.wav", tone(0.3))
    build("--only", "week.mp4", "--only", "week.srt")
    with av.open("assets/week.mp4") as movie:
        shown = [(frame.time, frame.to_ndarray()[[8, 18], [8, 2]]) for frame in movie.decode(video=0)]
        movie.seek(late * av.time_base)
        assert next(movie.decode(video=0)).time > late - 30
    times, (luma, chroma) = np.array([time for time, _ in shown]), np.array([x for _, x in shown], int).T
    changes = times[1:][(np.abs(np.diff(luma)) > 25) & (np.abs(np.diff(chroma)) > 15)]
    assert changes[-1] > 60 * minutes
    assert onsets(sound_of("assets/week.mp4")) == pytest.approx(changes, abs=0.5 / 30)
    assert [start for start, *_ in cues_of("assets/week.srt")] == pytest.approx(changes, abs=0.001)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("colours.wav", 2, "by its chapter and beat"),
        ("colors-1.wav", 2, "colours"),
        ("colours-1.mp3", 2, "same beat"),
        ("colours-4.wav", 1, "has 3 beats, but there is a recording for beat 4"),
        ("colours-2.wav", 1, "colours-2.wav: it is not a sound file"),
    ],
)
def test_a_recording_that_fits_nowhere_is_named(name, code, words):
    lecture('recordings = "takes"')
    write_sound("takes/colours-1.wav", tone(1))
    Path("takes", name).write_bytes(b"RIFF....")
    result = run("build", "--only", "week.srt")
    assert (result.exit_code, words in result.output) == (code, True), result.output


@pytest.mark.xdist_group("voice")
def test_piper_reads_a_topic(monkeypatch):
    options = ("--size", "64x36", "--fps", "5", "--beats", "1-3", "--subtitles")
    result = run("video", "three-geodesics", "--voice", VOICE, *options, "-o", "spoken.mp4")
    assert result.exit_code == 0, result.output
    film, cues, sound = film_of("three-geodesics"), cues_of("spoken.srt"), sound_of("spoken.mp4")
    assert " ".join(text for *_, text in cues).split() == " ".join(map(film.speech, range(3))).split()
    assert cues[0][0] == pytest.approx(film.captioned(0), abs=0.11)
    assert np.abs(sound[: int(48000 * (cues[0][0] - 0.05))]).max() < 1e-3 < np.abs(sound).max() < 0.95
    assert np.abs(sound[-9600:]).max() < 1e-2
    assert len(sound) / 48000 == pytest.approx(len(colours_of("spoken.mp4")) / 5, abs=0.03)
    for start, end, _ in cues:
        assert Meter(48000).integrated_loudness(
            sound[int(48000 * start) : int(48000 * end)]
        ) == pytest.approx(-20, abs=2)


@pytest.mark.xdist_group("voice")
@pytest.mark.slow
def test_a_voice_from_a_folder_needs_no_network_and_always_gives_the_same_bytes(cache, monkeypatch):
    from huggingface_hub import hf_hub_download

    Path("voices").mkdir()
    for name in (f"{VOICE}.onnx", f"{VOICE}.onnx.json"):
        Path("voices", name).symlink_to(
            hf_hub_download("rhasspy/piper-voices", f"en/en_US/ljspeech/medium/{name}")
        )
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    lecture('voice = "voices"')
    build("-o", "cold", "--only", "week.mp4")
    build("-o", "warm", "--only", "week.mp4")
    assert contents("cold") == contents("warm")
    shutil.rmtree(cache)
    edit("duallyflat.toml", '"voices"', f'"{VOICE}"')
    build("-o", "named", "--only", "week.mp4")
    assert contents("named")["week.mp4"] == contents("cold")["week.mp4"]
    assert "huggingface" not in Path("named/duallyflat.record").read_text()
    build("-o", "named", "--only", "week.srt")
    start, _, text = cues_of("named/week.srt")[0]
    assert (text, start < 1) == ("Week one.", True)
    edit("duallyflat.toml", "ljspeech", "nobody")
    assert "cannot fetch en_US-nobody-medium" in build("--only", "week.mp4", expect=1)["week.mp4"]["error"]
