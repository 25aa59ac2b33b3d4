"""examples/pictures."""

import runpy
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import figure
from duallyflat.figures.venues import WIDTHS
from tests.support import ROOT
from tests.support.layout_check import figure_faults
from tests.support.projects import build, edit, having

EXAMPLE = ROOT / "examples/pictures"
PICTURES = {"optimisers.py": "optimisers", "softmax.py": "abstaining", "coin.py": "posterior"}


def picture(file):
    return runpy.run_path(str(EXAMPLE / file))[PICTURES[file]]


@pytest.mark.parametrize("file", PICTURES)
def test_each_is_short_and_passes_the_layout_check(file):
    assert len([line for line in (EXAMPLE / file).read_text().splitlines() if line]) <= 15
    for width in WIDTHS:
        assert figure_faults(figure(picture(file), width=width)) == []


def test_the_optimisers_do_what_their_captions_say():
    plot = picture("optimisers.py")()
    paths = [plot.items[name].points for name in ("path", "path2", "path3")]
    assert_allclose([path[-1] for path in paths], np.ones((3, 2)), atol=0.03)
    mu, sigma = paths[-1].T
    assert_allclose(mu**2 + sigma**2, np.interp(mu, [-1.5, 1], [3.25, 2]), rtol=0.02)


@pytest.mark.usefixtures("in_empty_folder")
@pytest.mark.slow
def test_it_builds():
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    edit("duallyflat.toml", 'quality = "m"', 'size = "64x36"\nfps = 1')
    assert len(having("built", build())) == 9
    assert {path.stem for path in Path("assets").glob("*.mp4")} == {"optimisers", "softmax", "tosses"}
    with av.open("assets/optimisers.mp4") as clip:
        assert clip.duration / av.time_base == pytest.approx(20, abs=2)
