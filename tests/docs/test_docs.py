"""Runs the examples in the README and docs/, in a copy of the example paper."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import av
import pytest
from pypdf import PdfReader

from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.dependencies.program import PACKAGE
from tests.support import ROOT
from tests.support.painted import run
from tests.support.projects import build, edit, having, write

EXAMPLE = ROOT / "examples/paper"

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/papers.md", "docs/videos.md", "docs/lectures.md", "docs/manifest.md", "docs/ci.md"],
)
def test_examples_run(page):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    lines = [
        line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("duallyflat")
    ]
    assert lines
    for arguments in (shlex.split(line, comments=True)[1:] for line in lines):
        if arguments == ["init"]:
            Path("duallyflat.toml").unlink()
            Path("pictures.py").unlink(missing_ok=True)
        small = ["--size", "64x36", "--fps", "1"] if arguments[0] == "video" else []
        result = run(*arguments, *small)
        assert result.exit_code == 0, (arguments, result.output)
    for code in blocks(page, "python"):
        exec(code, {})
    for text in blocks(page, "toml"):
        Path("duallyflat.toml").write_text(text)
        assert manifest.read(Path("duallyflat.toml"), {}).outputs
        assert run("build", "--dry-run").exit_code == 0


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', page.read_text()):
            assert (page.parent / target).exists(), (page, target)


def test_a_topic_added_as_described_is_known_to_every_command():
    shutil.copytree(PACKAGE, "copy/duallyflat")
    listing, *modules = blocks("docs/architecture.md", "python")
    write({"copy/" + code.splitlines()[0].removeprefix("# "): code for code in modules})
    catalog = Path("copy", listing.split()[1].rstrip(","))
    catalog.write_text(catalog.read_text().replace("\n}\n", f"\n{listing}\n}}\n", 1))

    def command(*arguments):
        environment = os.environ | {"PYTHONPATH": "copy"}
        return subprocess.run(
            [sys.executable, "-m", "duallyflat", *arguments],
            env=environment,
            check=True,
            capture_output=True,
            text=True,
        ).stdout

    assert "A wider Gaussian" in command("list").splitlines()[-1]
    command("build", "--only", "bell-width", "-q", "l")
    assert {path.suffix for path in Path("assets").glob("bell-width.*")} == {".pdf", ".svg", ".png", ".mp4"}


def test_the_example_paper_and_its_workflow():
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    steps = re.findall(r"run: duallyflat (.*)", Path(".github/workflows/assets.yml").read_text())
    assert run("build", "--check").exit_code == 1
    assert [run(*step.split()).exit_code for step in steps] == [0, 0]
    assert float(PdfReader("assets/convergence.pdf").pages[0].mediabox.width) == pytest.approx(
        3.25 * 72, abs=0.1
    )
    with av.open("assets/teaser.mp4") as video:
        assert video.streams.video[0].frames == 4 * 15
    edit("palette.py", "#0072B2", "#0050A0")
    assert set(having("built", build())) == {"convergence.pdf", "teaser.mp4", "teaser.png"}
