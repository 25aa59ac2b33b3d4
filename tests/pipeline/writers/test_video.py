import os
import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import pytest

from duallyflat.diagrams.core.themes import THEMES
from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.manim_backend.settings import configured
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.scenes import ThreeGeodesics
from duallyflat.scenes.engine.timeline import takes
from tests.support.cases import USUAL, each
from tests.support.painted import blob_centre, film_of, last_frame, rgb, run

PARAMS = {"p": (-1, 0.8), "q": (2, 1.25)}
SETTINGS = ["-s", "p=-1,0.8", "-s", "q=2,1.25", "-q", "l"]
KEPT = ("DUALLYFLAT_CACHE", "PYTHONPATH")

pytestmark = pytest.mark.xdist_group("video")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    folder = tmp_path_factory.mktemp("video")
    (folder / "manim.cfg").write_text(
        "[CLI]\nframe_rate = 7\nbackground_color = RED\nlog_to_file = True\npreview = True\n"
    )
    target = folder / "l'été 数学: 100%d.mp4"
    command = [
        sys.executable,
        "-m",
        "duallyflat",
        "video",
        "three-geodesics",
        *SETTINGS,
        "-j",
        "2",
        "-o",
        target.name,
    ]
    # With no PATH there is neither TeX nor ffmpeg.
    done = subprocess.run(
        command,
        cwd=folder,
        env={"PATH": "", "PYTHONUTF8": "1"} | {key: os.environ.get(key, "") for key in KEPT},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert (done.stdout, done.stderr.splitlines()[-1:]) == ("", [f"wrote {target.name}"])
    assert {path.name for path in folder.iterdir()} == {"manim.cfg", target.name}
    return target


def test_it_is_tagged_streams_and_has_every_frame_on_one_clock(video):
    content = video.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    with av.open(str(video)) as container:
        (stream,) = container.streams
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 854, 480)
        assert (codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range) == (1, 1, 13, 1)
        times = [frame.pts * stream.time_base for frame in container.decode(stream)]
        beats, count = film_of("three-geodesics", PARAMS).beat_times(), len(times)
        # Each beat is rounded to whole frames, and one that lasts 8.3 s may go either way.
        lengths = np.array([15 * (end - start) for start, end in beats])
        assert np.round(lengths - 1e-6).sum() <= count <= np.round(lengths + 1e-6).sum()
        assert times == [Fraction(number, 15) for number in range(count)]
        assert (stream.average_rate, stream.duration * stream.time_base) == (15, Fraction(count, 15))


def test_decoded_points_are_where_the_geometry_says(video):
    pixels, film = last_frame(video), film_of("three-geodesics", PARAMS)
    state = film.shots[-1].state(1)
    views = {key: placed.view for key, placed in film.panels(state, film.diagram(state)).items()}
    for mean, width in PARAMS.values():
        places = {
            "ordinary": (mean, width),
            "natural": (mean / width**2, -0.5 / width**2),
            "expectation": (mean, mean**2 + width**2),
        }
        for key, place in places.items():
            x, y = views[f"poster.{key}"].to_page(place) * 480 / 1080
            expected = np.array([x + (854 - 1920 * 480 / 1080) / 2, 480 - y])
            assert blob_centre(pixels, THEMES["dark"]["ink"], expected, 8) == pytest.approx(
                expected, abs=0.75
            )
    assert pixels[5, 5] == pytest.approx(rgb(THEMES["dark"]["background"]), abs=3)


@pytest.mark.slow
def test_one_process_gives_the_same_bytes_as_two(video, tmp_path):
    assert run("video", "three-geodesics", *SETTINGS, "-j", "1", "-o", tmp_path / "one.mp4").exit_code == 0
    assert (tmp_path / "one.mp4").read_bytes() == video.read_bytes()


@pytest.mark.slow
def test_plain_manim_plays_the_same_scene_and_never_its_cache(video, tmp_path):
    def manim_render(params):
        (tmp_path / "talk.py").write_text(
            "from duallyflat.scenes import ThreeGeodesics\n"
            f"class Mine(ThreeGeodesics):\n    params = {params}\n"
        )
        (tmp_path / "manim.cfg").write_text("[CLI]\nnotify_outdated_version = False\n")
        subprocess.run(
            [sys.executable, "-m", "manim", "render", "-ql", "talk.py", "Mine"],
            cwd=tmp_path,
            check=True,
            capture_output=True,
        )
        return tmp_path / "media/videos/talk/480p15/Mine.mp4"

    theirs = manim_render(PARAMS)
    with av.open(str(theirs)) as stock, av.open(str(video)) as ours:
        for first, second in zip(stock.decode(video=0), ours.decode(video=0), strict=True):
            # Brightness only: Manim converts colours by another matrix, and compresses harder.
            difference = first.to_ndarray()[:480].astype(int) - second.to_ndarray()[:480]
            assert (np.abs(difference) > 90).mean() < 1e-4
    assert all(
        path.name.startswith("uncached") for path in theirs.parent.rglob("partial_movie_files/*/*.mp4")
    )


@each(USUAL)
def test_captions_are_short_and_most_beats_move_the_geometry(topic, params):
    shots = film_of(topic, params).shots
    captions = {name for kind, name in shots[-1].before if kind == "caption"}
    assert max(len(caption.split()) for caption in captions) <= 15
    moving = {shot.beat for shot in shots if any(kind == "pose" for kind, _ in shot.changes)}
    assert len(moving) >= len(captions) - 2


@pytest.mark.parametrize("fps", [Fraction(2), Fraction(30000, 1001)])
def test_every_move_ends_on_its_last_frame(fps, monkeypatch):
    film, painted = film_of("three-geodesics"), {}
    monkeypatch.setattr(
        film, "layers", lambda shot, progress: painted.setdefault(shot, []).append(progress) or []
    )
    with configured(VideoOptions((16, 16), fps)) as setup:
        stage = Stage(ThreeGeodesics, transparent=False, settle=setup.settle)
        written = {}
        stage.sink = lambda pixels, count, changed: written.update({max(painted): painted[max(painted)][-1]})
        for beat in range(film.beats):
            stage.scene.play_takes(film, takes(film.shots, float(fps), beat))
    assert set(written.values()) == {1}
    assert stage.frames == sum(round((end - start) * float(fps)) for start, end in film.beat_times())
