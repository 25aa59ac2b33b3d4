"""Figures and videos as IPython's own formatter shows them."""

import base64
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

import duallyflat
from tests.docs.test_docs import blocks

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def test_a_figure_shows_with_its_edits():
    figure = duallyflat.figure("tangent-gap")
    figure.set_facecolor("#ff0000")
    shown, metadata = DisplayFormatter().formatters["image/png"](figure)
    image = Image.open(io.BytesIO(shown))
    assert image.width == 3.25 * 300 and metadata == {"width": 488}
    assert image.getpixel((0, 0))[:3] == (255, 0, 0)


SESSION = """
import base64, sys
from IPython import InteractiveShell
from IPython.core.pylabtools import select_figure_formats
from IPython.utils.capture import capture_output

shell = InteractiveShell.instance()
for _ in range(2):
    with capture_output() as cell:
        shell.run_cell("import duallyflat; duallyflat.figure('hessian')")
    (shown,) = [each for each in cell.outputs if each.data]
    pixels = int.from_bytes(base64.b64decode(shown.data["image/png"])[16:20])
    print(pixels, shown.metadata["image/png"]["width"], "matplotlib.pyplot" in sys.modules)
    select_figure_formats(shell, "png")  # as a kernel does when pyplot first draws
"""


@pytest.mark.slow
def test_a_figure_shows_once_and_sharp_with_or_without_pyplot():
    env = os.environ | {"IPYTHONDIR": "."}
    assert (
        subprocess.check_output([sys.executable, "-c", SESSION], env=env) == b"975 488 False\n975 488 True\n"
    )


def test_a_rendered_still_shows():
    still = duallyflat.video("half-plane", "poster.png", quality="l")
    html = DisplayFormatter().format(still)[0]["text/html"]
    assert f'<img src="data:image/png;base64,{base64.b64encode(Path(still).read_bytes()).decode()}"' in html


@pytest.mark.slow
def test_a_video_is_a_path_and_plays():
    video = duallyflat.video("half-plane", quality="l", q=np.array([1, 2]))
    assert Path(video) == Path.cwd() / "half-plane.mp4"
    html = DisplayFormatter().format(video)[0]["text/html"]
    embedded = base64.b64decode(re.match(r'<video src="data:video/mp4;base64,([^"]+)" controls', html)[1])
    assert embedded == Path(video).read_bytes()
    with av.open(io.BytesIO(embedded)) as movie:
        assert next(movie.decode(video=0)).height == 480


@pytest.mark.parametrize(
    "options, reason", [({"quality": "z"}, "quality"), ({"p": (0, -1)}, "p: "), ({"path": "a.avi"}, "avi")]
)
def test_a_bad_video_writes_nothing(options, reason):
    with pytest.raises(duallyflat.BadInput, match=reason):
        duallyflat.video("half-plane", **{"quality": "l"} | options)
    assert not list(Path().iterdir())


@pytest.mark.slow
def test_the_documented_cells_run():
    for code in blocks("docs/explore.md", "python"):
        exec(code, {})
    assert Path("plane.mp4").exists()
