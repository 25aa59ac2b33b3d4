"""Runs the examples in the README and docs/, in a copy of the example paper."""

import ast
import inspect
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import av
import pytest
from pypdf import PdfReader

from duallyflat import Plot
from duallyflat.diagrams.plot.showing import Showable
from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.dependencies.program import PACKAGE
from tests.support import ROOT
from tests.support.painted import run
from tests.support.projects import build, edit, having, write

EXAMPLE = ROOT / "examples/paper"
PAGES = [
    *("README.md", "docs/papers.md", "docs/data.md"),
    # These render dozens of videos.
    *(
        pytest.param(f"docs/{name}.md", marks=pytest.mark.slow)
        for name in ("plots", "videos", "lectures", "manifest", "ci")
    ),
]

blocks, commands, files = map(
    runpy.run_path(str(ROOT / "docs/images/make.py")).get, ("blocks", "commands", "files")
)

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    write(files(page))
    assert commands(page)
    for arguments in commands(page):
        if arguments == ["init"]:
            Path("duallyflat.toml").unlink()
            Path("pictures.py").unlink(missing_ok=True)
        small = ["--size", "64x36", "--fps", "1"] if arguments[0] == "video" else []
        result = run(*arguments, *small)
        assert result.exit_code == 0, (arguments, result.output)
    for code in blocks(page, "python"):
        if code not in files(page).values():  # the commands have run those
            exec(code, {})
    for text in blocks(page, "toml"):
        Path("duallyflat.toml").write_text(text)
        assert manifest.read(Path("duallyflat.toml"), {}).outputs
        assert run("build", "--dry-run").exit_code == 0


def test_the_reference_gives_each_call_of_a_plot_its_true_keywords_and_defaults():
    reference, _ = (ROOT / "docs/plots.md").read_text().split("## Subclasses")
    listed = dict(re.findall(r"^\| `(\w+)\((.*?)\)`", reference, re.MULTILINE))
    elsewhere = {
        "value",
        "beat",
        "copy",
        "view",
        "marks",
        "panel",
        "graph_panel",
        "graph_axes",
        *vars(Showable),
    }
    assert listed.keys() == {name for name in dir(Plot) if not name.startswith("_")} - elsewhere
    for name, arguments in listed.items():
        declared = inspect.signature(getattr(Plot, name)).parameters
        for key, default in re.findall(r"(\w+)=(\(.*?\)|[^,]+)", arguments):
            assert declared[key].default == ast.literal_eval(default), (name, key)


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
        for target in re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', prose):
            assert (page.parent / target).exists(), (page, target)


def test_a_topic_added_as_described_is_known_to_every_command():
    shutil.copytree(PACKAGE, "copy/duallyflat")
    listing, *modules = blocks("docs/architecture.md", "python")
    write({"copy/" + code.splitlines()[0].removeprefix("# "): code for code in modules})
    catalog = Path("copy", listing.split()[1].rstrip(","))
    catalog.write_text(catalog.read_text().replace("\n    },\n", f"\n{listing}\n    }},\n", 1))

    def command(*arguments):
        environment = os.environ | {"PYTHONPATH": "copy"}
        return subprocess.run(
            [sys.executable, "-m", "duallyflat", *arguments],
            env=environment,
            check=True,
            capture_output=True,
            text=True,
        ).stdout

    assert "A wider Gaussian" in command("list").split("\n\n")[0].splitlines()[-1]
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
    if shutil.which("pdflatex"):
        subprocess.run(["pdflatex", "-halt-on-error", "paper"], check=True, capture_output=True)
        assert "1.112" in PdfReader("paper.pdf").pages[0].extract_text()
