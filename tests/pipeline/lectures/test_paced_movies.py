"""Movies whose beats follow their speech or a script's `seconds`, and what an edit renders again."""

from pathlib import Path

import av
import numpy as np
import pytest

from duallyflat.pipeline.lectures.speech import pauses
from duallyflat.pipeline.lectures.speech.loudness import levelled
from duallyflat.pipeline.media.audio import Sound
from tests.support.lectures import TALK, VOICE, colours_of, cues_of, onsets, sound_of, tone, write_sound
from tests.support.painted import run
from tests.support.projects import build, edit, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

SLIDER = """
    from duallyflat.scenes import DiagramScene
    from duallyflat.scenes.moves import arrange, beat, sentence, show, sweep
    from duallyflat.topics import Axis, Diagram, Panel, Point, Topic, xy

    class Dot(Topic):
        def diagram(self, x=0.0):
            marks = {"dot": Point(xy(x, 0.5))}
            return Diagram({"line": Panel("", Axis((-0.1, 1.1), "x"), Axis((0, 1), "y"), marks)})

        def figure(self):
            return self.diagram()

    class Slider(DiagramScene):
        topic = Dot

        @classmethod
        def script(cls, topic):
            yield beat("A dot.", arrange("line"), show("dot"), say="Here is a dot.")
            go = sweep(1, linear=True, x=1)
            yield beat("Go.", sentence(2), go, say="It stands still. Now it goes right.")
            yield beat("Back.", sweep(1, x=0), say="It returns.")
"""
MANIFEST = """
    [defaults]
    size = "320x180"
    fps = 5
    recordings = "takes"

    [assets.slider]
    scene = "slider.py:Slider"
    formats = []

    [lectures.week]
    chapters = ["slider"]
    language = "pt-BR"
"""
NOTED = "# One\n\nSome text.\n\n::: notes\nIt is $\\psi^*$.\n:::\n"


def take(*seconds, pause=0.6):
    return np.concatenate(
        [each for length in seconds for each in (tone(length), np.zeros(round(48000 * pause)))]
    )


def changing(path):
    """The times of the frames in which the picture, above the caption, has moved."""
    with av.open(path) as movie:
        frames = [
            (frame.time, frame.to_ndarray(format="gray")[:140].astype(int)) for frame in movie.decode(video=0)
        ]
    times, pixels = map(np.array, zip(*frames, strict=True))
    return times[1:][np.abs(np.diff(pixels, axis=0)).max(axis=(1, 2)) > 40]


def check_the_dot_moves_with_its_sentence():
    start, end = next(cue[:2] for cue in cues_of("assets/week.srt") if cue[2].startswith("Now it goes"))
    waiting = next(cue[0] for cue in cues_of("assets/week.srt") if cue[2] == "It stands still.")
    moved = changing("assets/week.mp4")
    moved = moved[(waiting < moved) & (moved < end)]
    assert moved[0] == pytest.approx(start, abs=0.11)
    assert np.diff(moved) == pytest.approx(0.2)
    return start, moved[-1] + 0.2 - start


@pytest.mark.slow
def test_a_sweep_waits_for_its_sentence_in_a_recording_and_a_new_take_renders_one_beat(cache):
    write({"slider.py": SLIDER, "duallyflat.toml": MANIFEST + '    formats = ["mp4", "html"]'})
    write_sound("takes/slider-2.wav", take(2.5, 2.6))
    build()
    start, length = check_the_dot_moves_with_its_sentence()
    assert onsets(sound_of("assets/week.mp4"))[1] == pytest.approx(start + 0.1, abs=0.03)
    assert 2.4 < length < 3.1

    def segments():
        return {*(cache / "pieces").glob("*.mp4.note")}

    before = segments()
    write_sound("takes/slider-2.wav", take(2, 2.2))
    assert stale().keys() == {"week.mp4", "week.srt", "week.vtt", "week.txt"}
    build()
    assert check_the_dot_moves_with_its_sentence()[0] == pytest.approx(start - 0.5, abs=0.03)
    assert (len(before), len(segments() - before)) == (4, 1)  # the deck has three, and shares two of them


@pytest.mark.slow
@pytest.mark.xdist_group("voice")
def test_a_voice_paces_a_sweep_at_its_rate_and_starts_promptly_in_every_chapter():
    manifest = MANIFEST.replace('recordings = "takes"', f'voice = "{VOICE}"')
    manifest += '    [assets.plain]\n    scene = "talk.py:ThreeColours"\n    formats = []\n'
    manifest += '    [assets.late]\n    topic = "tangent-gap"\n    story = [2]\n    formats = []\n'
    manifest = manifest.replace('["slider"]', '["slider", "plain", "late", "a.md"]')
    write({"slider.py": SLIDER, "talk.py": TALK, "a.md": NOTED, "duallyflat.toml": manifest})
    build()
    check_the_dot_moves_with_its_sentence()
    heard = onsets(sound_of("assets/week.mp4"))
    with av.open("assets/week.mp4") as movie:
        openings = [4, *(float(each["start"] * each["time_base"]) for each in movie.chapters())]
    assert max(heard[heard >= opening][0] - opening for opening in openings) < 0.8

    assert cues_of("assets/week.mp4")[-1][2] == "It is ψ*."  # and not in English words

    def length():
        return next(end - start for start, end, text in cues_of("assets/week.srt") if "goes right" in text)

    usual = length()
    edit("duallyflat.toml", "[defaults]", "[defaults]\nspeech_rate = 0.5")
    build("--only", "week.srt")
    assert 1.4 < length() / usual < 2


def test_seconds_hold_a_plain_scene_and_its_subtitles_are_a_track_that_is_off():
    write({"talk.py": TALK, "words.toml": "[ThreeColours]\n1.seconds = 3\n2.seconds = 1"})
    options = ("--script", "words.toml", "--size", "32x18", "--fps", "4", "--subtitles", "--language", "fr")
    result = run("video", "talk.py:ThreeColours", *options, "-o", "a.mp4")
    assert result.exit_code == 0, result.output
    assert cues_of("a.mp4") == cues_of("a.srt") == [(0, 3, "First red"), (5, 6.5, "Last blue")]
    assert colours_of("a.mp4")[[11, 20]] == pytest.approx(np.array([[255, 0, 0], [0, 0, 255]]), abs=3)
    with av.open("a.mp4") as movie:
        track = movie.streams.subtitles[0]
        assert (track.name, track.language, int(track.disposition)) == ("mov_text", "fra", 0)


@pytest.mark.slow
def test_seconds_retime_a_topic_and_hold_a_slide():
    manifest = '[lectures.week]\nchapters = ["a.md", "tangent-gap"]\nscript = "words.toml"\nformats = ["srt"]'
    words = "[a]\n1.seconds = 9\n[tangent-gap]\n2.seconds = 1.5\n3.seconds = 30"
    write({"a.md": NOTED, "words.toml": words, "duallyflat.toml": manifest})
    build()
    slide, *ends = (end for _, end, _ in cues_of("assets/week.srt"))
    assert (slide, *np.diff(ends)[:2]) == pytest.approx((4 + 9, 1.5, 30), abs=0.02)


@pytest.mark.parametrize(
    ("script", "options", "words"),
    [
        ("1.seconds = 0", (), "beat 1: seconds"),
        ("1.seconds = 'soon'", (), "beat 1: seconds"),
        ("1.second = 3", (), "seconds"),
        ("1.seconds = 3", ("--speech-rate", "1.2"), "--voice"),
        ("1.seconds = 3", ("--speech-rate", "nan", "--voice", VOICE), "from 0.5 to 2"),
    ],
)
def test_bad_timing_is_refused(script, options, words):
    Path("words.toml").write_text(f"[tangent-gap]\n{script}")
    result = run("video", "tangent-gap", "--script", "words.toml", *options)
    assert (result.exit_code, words in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize(
    ("seconds", "lengths"),
    [
        ((2, 4, 1), [2.5, 4.6, 1.7]),
        ((4, 1, 2), None),  # other words
        ((7,), None),  # no pauses
        ((12, 24, 6), None),  # many more words
    ],
)
def test_pauses_divide_a_recording_only_if_they_fit_its_sentences(seconds, lengths):
    noise = np.random.default_rng(0).normal(0, 0.003, len(samples := take(*seconds)))
    sound = levelled(Sound((32767 * (samples + noise)).astype(np.int16)[:, None]))
    pieces = pauses.split(sound, ["a" * 30, "b" * 60, "c" * 15])
    assert (pieces and [len(piece.samples) / 48000 for piece in pieces]) == (
        lengths and pytest.approx(lengths, abs=0.03)
    )
