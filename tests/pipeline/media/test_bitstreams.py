"""What a movie says of its colours, where its key frames are, and what its holds are made of."""

import re
import shutil
import struct
from contextlib import closing
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
import pytest
from av.bitstream import BitStreamFilterContext

from duallyflat.diagrams.core.themes import THEMES
from duallyflat.pipeline.media import encoders, h264, holds, mux
from duallyflat.pipeline.media.mux import Cut
from duallyflat.pipeline.spec.video_options import Quality
from tests.support import browser
from tests.support.painted import rgb, run
from tests.support.projects import write

pytestmark = pytest.mark.usefixtures("in_empty_folder")
chromium = browser.chromium

KINDS = [("mp4", False), ("mov", False), ("mov", True), ("webm", False), ("webm", True)]
SRGB = 13  # the transfer function's number in ITU-T H.273


def bars(name, counts, fps, transparent=False, alone=False):
    """A segment in which picture n, a white bar 4n pixels long, lasts `counts[n]` frames."""
    with encoders.segment(Path(name), Quality(48, 16, Fraction(fps)), transparent, alone=alone) as append:
        for level, count in enumerate(counts):
            pixels = np.full((16, 48, 4), [0, 0, 0, 255], np.uint8)
            pixels[:, : 4 * level] = 255
            append(pixels, count, None)
    return Path(name)


def joined(cuts, fps, name="joined"):
    target = cuts[0].path.with_stem(name)
    mux.join(cuts, target, Fraction(fps))
    return target


def levels(path):
    with av.open(path) as container:
        container.streams.video[0].codec_context.options = {"err_detect": "explode+bitstream"}
        return [(frame.to_ndarray()[8] > 128).sum() / 4 for frame in container.decode(video=0)]


def key_gaps(path):
    """In frames, with the one from the last key frame to the end."""
    with av.open(path) as container:
        keys = [packet.is_keyframe for packet in container.demux(video=0) if packet.size]
    assert keys[0]
    return np.diff([*np.flatnonzero(keys), len(keys)])


def fields(path, name):
    """Every value of a field of H.264, as FFmpeg's own parser reads it."""
    before = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)
    try:
        with av.open(path) as container, av.logging.Capture() as lines:
            tracer = BitStreamFilterContext("trace_headers", container.streams.video[0])
            for packet in container.demux(video=0):
                tracer.filter(packet)
    finally:
        av.logging.set_level(before)
    return [int(value) for value in re.findall(rf" {name} +[01]+ = (\d+)", "".join(n[2] for n in lines))]


def assert_in_order(path):
    """Key frames differ from their neighbours, and each other frame has the next number."""
    ids, gaps = fields(path, "idr_pic_id"), key_gaps(path)
    assert len(ids) == len(gaps)
    assert all(first != second for first, second in pairwise(ids))
    assert fields(path, "frame_num") == [number % 16 for gap in gaps for number in range(gap)]


def test_colour_is_sampled_at_the_centre_of_four_pixels():
    def blueness(row, column):
        pixels = np.zeros((16, 16, 4), np.uint8)
        pixels[row, column, 2] = 255
        frame = encoders.Picture("yuv420p", Quality(16, 16, Fraction(1))).updated(pixels, None)
        return frame.to_ndarray()[16:20].reshape(8, 8).astype(int) - 128

    wanted = np.zeros((8, 8))
    wanted[3, 4] = 112 / 4
    for row, column in ((6, 8), (6, 9), (7, 8), (7, 9)):
        assert np.array_equal(blueness(row, column), wanted)


@pytest.mark.parametrize(("kind", "transparent"), KINDS)
def test_movies_say_that_they_are_srgb_with_centred_chroma(kind, transparent):
    path = joined([Cut(joined([Cut(bars(f"a.{kind}", [2], 5, transparent))], 5, "chapter"))], 5)
    content = path.read_bytes()
    if kind == "webm":
        # Matroska's Primaries, TransferCharacteristics, MatrixCoefficients, and ChromaSiting across and down.
        for element, value in ((0xBB, 1), (0xBA, SRGB), (0xB1, 1), (0xB7, 2), (0xB8, 2)):
            assert bytes([0x55, element, 0x81, value]) in content
        return
    box = b"colrnclx" if kind == "mp4" else b"colrnclc"
    assert box + struct.pack(">3H", 1, SRGB, 2 if transparent else 1) in content
    if not transparent:
        assert set(fields(path, "transfer_characteristics")) == {SRGB}
        assert set(fields(path, "chroma_sample_loc_type_top_field")) == {1}


@pytest.fixture(scope="module")
def with_shaders(chromium):
    """As on a graphics card. Without one, Chromium's rough arithmetic puts a strong blue off by up to 9."""
    shaders = ["--enable-gpu", "--ignore-gpu-blocklist", "--use-gl=angle", "--use-angle=swiftshader"]
    args = [*(arg for arg in browser.QUIET if arg != "--disable-gpu"), *shaders]
    program = next(filter(None, map(shutil.which, browser.NAMES)))
    with closing(chromium.browser_type.launch(executable_path=program, args=args)) as launched:
        yield launched


@pytest.mark.parametrize("kind", ["mp4", "webm"])
def test_a_browser_shows_the_themes_colours(with_shaders, kind):
    colours = np.array([rgb(colour) for theme in THEMES.values() for colour in theme.values()])
    pixels = np.full((64, 32 * len(colours), 4), 255, np.uint8)
    pixels[..., :3] = np.repeat(colours, 32, axis=0)
    with encoders.segment(Path(f"a.{kind}"), Quality(pixels.shape[1], 64, Fraction(15))) as append:
        append(pixels, 2, None)
    source = joined([Cut(Path(f"a.{kind}"))], 15)
    write({"page.html": f'<body style="margin: 0"><video muted autoplay src="{source}"></video>'})
    with browser.opened(with_shaders, "page.html", viewport={"width": pixels.shape[1], "height": 99}) as page:
        page.wait_for_function("document.querySelector('video').ended")
        assert browser.pixels_of(page)[32, 16::32] == pytest.approx(colours, abs=3)


@pytest.mark.parametrize("seed", range(4))
def test_key_frames_differ_however_often_they_are_joined(seed):
    rng = np.random.default_rng(seed)
    made = [(bars(f"{n}.mp4", [1] * n, 1, alone=n % 2), list(range(n))) for n in (1, 2, 11)]
    for depth in range(6):
        parts = [(*made[rng.choice([0, -1, -1, 1, 2])], rng.choice([0, 0, 1, 10])) for _ in range(2)]
        path = joined([Cut(part, hold=int(hold)) for part, _, hold in parts], 1, f"depth-{depth}")
        made.append((path, [level for _, shown, hold in parts for level in shown + shown[-1:] * hold]))
        assert levels(path) == made[-1][1]
        assert_in_order(path)


def test_a_new_id_changes_no_pixel_of_a_busy_frame():
    with encoders.segment(Path("a.mp4"), Quality(320, 180, Fraction(5))) as append:
        append(np.random.default_rng(0).integers(0, 256, (180, 320, 4), np.uint8), 1, None)
    path = joined([Cut(Path("a.mp4"))] * 3, 5)
    assert_in_order(path)
    with av.open(path) as container:
        assert len({frame.to_ndarray().tobytes() for frame in container.decode(video=0)}) == 1


@pytest.mark.parametrize("fps", ["1", "1.65", "5", "12.5", "24000/1001", "24", "60", "240"])
def test_key_frames_are_ten_seconds_apart_at_most_in_waits_and_speech(fps):
    fps = Fraction(fps)
    ten = int(10 * fps)
    counts = [1, 2 * ten + 3, 1, ten - 5]
    clip, shown = bars("a.mp4", counts, fps, alone=True), np.repeat(range(4), counts).tolist()
    start = int(key_gaps(clip)[0])
    cuts = [Cut(clip, hold=1), Cut(clip, range(1), ten), Cut(clip, range(start, start + 3), 2 * ten + 7)]
    path = joined(cuts, fps)
    assert key_gaps(path).max() <= ten
    assert levels(path) == [*shown, 3] + [0] * (1 + ten) + [1] * (2 * ten + 10)
    if fps < 60:
        assert_in_order(path)


def test_a_hold_for_speech_has_no_more_key_frames_than_it_needs():
    assert key_gaps(joined([Cut(bars("a.mp4", [7], 30), hold=900)], 30)).tolist() == [300, 300, 300, 7]


@pytest.mark.parametrize(("kind", "transparent"), KINDS[2:])
@pytest.mark.parametrize("fps", [1, 15])
def test_other_codecs_have_key_frames_as_often(kind, transparent, fps):
    path = joined([Cut(bars(f"a.{kind}", [3, 25 * fps], fps, transparent))] * 2, fps)
    assert key_gaps(path).max() == 10 * fps


def test_a_topic_and_a_long_wait_can_be_entered_every_ten_seconds():
    scene = """
        from manim import *

        class Waits(Scene):
            def construct(self):
                for seconds in (0.5, 0.5, 47):
                    self.next_section()
                    self.add(Dot(seconds * UP / 20))
                    self.wait(seconds)
    """
    write({"talk.py": scene})
    for source in ("talk.py:Waits", "tangent-gap"):
        assert run("video", source, "--size", "64x36", "--fps", "2", "-o", f"{source[:4]}.mp4").exit_code == 0
        assert key_gaps(f"{source[:4]}.mp4").max() <= 20
        assert_in_order(f"{source[:4]}.mp4")


@pytest.fixture
def unproven():
    encoders.unchanged.cache_clear()
    yield
    encoders.unchanged.cache_clear()


def test_ready_made_frames_are_proven_once_for_each_set_up(unproven, monkeypatch):
    proofs, prove = [], holds.ready_made
    monkeypatch.setattr(holds, "ready_made", lambda encoder: proofs.append(prove(encoder)) or proofs[-1])
    bars("brief.mp4", [1] * 9, 30)
    assert proofs == []
    for alone in (False, True, False, True):
        joined([Cut(bars("a.mp4", [40, 40], 30, alone=alone), hold=40)], 30)
    assert list(map(len, proofs)) == [16, 16]


def assert_holds_are_right():
    assert encoders.unchanged(Quality(48, 16, Fraction(30)), False) == []
    counts = [1, 40, 1, 300, 17]
    shown = np.repeat(range(5), counts).tolist()
    for alone in (False, True):
        clip = bars("a.mp4", counts, 30, alone=alone)
        path = joined([Cut(clip, range(5), 20), Cut(clip, hold=400), Cut(clip, hold=1)], 30)
        assert levels(path) == shown[:5] + [1] * 20 + shown + [4] * 400 + shown + [4]
        assert key_gaps(path).max() <= 300
        assert all(first != second for first, second in pairwise(fields(path, "idr_pic_id")))


def test_holds_are_encoded_plainly_if_x264_numbers_its_frames_otherwise(unproven, monkeypatch):
    """With room for 16 reference frames, it counts to 32."""
    options = encoders.H264.options
    monkeypatch.setitem(options, "x264-params", options["x264-params"].replace("ref=1", "ref=16"))
    assert_holds_are_right()
    assert max(fields("a.mp4", "frame_num")) == 31


@pytest.mark.parametrize("fault", ["changes the picture", "is cut short", "is lost"])
def test_holds_are_encoded_plainly_if_a_ready_made_frame(fault, unproven, monkeypatch):
    is_a_hold = holds._is_a_hold

    def spoiled(header, before, unchanged, after):
        # `after` has the right number for the first place, so only decoding shows what is wrong with it.
        first = {"changes the picture": [after], "is cut short": [unchanged[0][:7]], "is lost": []}
        unchanged[:1] = first[fault]
        return is_a_hold(header, before, unchanged, after)

    monkeypatch.setattr(holds, "_is_a_hold", spoiled)
    assert_holds_are_right()


def test_a_new_id_keeps_the_bytes_that_prevent_start_codes():
    """With sixteen bits of frame_num, an id of 1 becomes 31, and the rest of the slice stays as it is."""
    sps = bytes([0x67, 66, 0, 30, 0b1_0001101, 0x80])
    keys = h264.KeyFrames(b"\0\0\1" + sps)
    frame = h264.for_file([bytes([0x65, 0x88, 0b1_0000000, 0, 0b0_010_1111, 0, 0, 3, 1, 0x80])])
    assert keys.distinct(frame) == frame
    wanted = bytes([0x65, 0x88, 0b1_0000000, 0, 0b0_00000_10, 0b0000_1111, 0, 0, 3, 1, 0x80])
    assert keys.distinct(frame) == h264.for_file([wanted])
