"""Installs the last commit into new environments, outside the checkout."""

import subprocess
import sys
from pathlib import Path

import av
import pytest

from tests.support import ROOT
from tests.support.painted import film_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("in_empty_folder")]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_figures_with_the_core_and_videos_with_the_extra(source, tmp_path):
    def call(*command, check=True):
        return subprocess.run(command, check=check, capture_output=True, text=True)

    address = "git+" + ROOT.as_uri().replace("//", "//localhost", 1)  # older pips insist on a host
    if source == "wheel":
        call(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
        address = next(tmp_path.glob("*.whl")).as_uri()
    call(sys.executable, "-m", "venv", tmp_path / "env")
    pip, duallyflat = tmp_path / "env/bin/pip", tmp_path / "env/bin/duallyflat"

    call(pip, "install", f"duallyflat @ {address}")
    call(duallyflat, "figure", "pythagoras", "-s", "family=exp(x) + exp(y)")
    call(duallyflat, "build", "--only", "*.svg")
    assert Path("pythagoras.pdf").read_bytes().startswith(b"%PDF")
    refused = call(duallyflat, "video", "pythagoras", check=False)
    assert refused.returncode == 2
    assert "pip install" in refused.stderr

    call(pip, "install", f"duallyflat[video] @ {address}")
    call(duallyflat, "video", "tangent-gap", "-q", "l")
    with av.open("tangent-gap.mp4") as video:
        beats = film_of("tangent-gap").beat_times()
        assert video.streams.video[0].frames == sum(round(15 * (end - start)) for start, end in beats)
