import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

import duallyflat
from duallyflat.pipeline.writers import figure_files
from tests.support import ROOT
from tests.support.cases import TOPICS
from tests.support.painted import run

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def files():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def test_list_names_the_topics_in_teaching_order():
    listed = json.loads(run("list", "--json").stdout)
    names = [item["name"] for item in listed]
    headline = ["chart-bending", "tangent-gap", "legendre-intercept", "three-geodesics", "pythagoras"]
    assert [name for name in names if name in headline] == headline
    assert sorted(names) == sorted(TOPICS)
    groups = [block.splitlines() for block in run("list").stdout.split("\n\n")]
    shown = [(subject, line.split()[0]) for subject, *lines in groups for line in lines]
    assert shown == [(item["subject"], item["name"]) for item in listed]
    assert ("Projections", "pythagoras") in shown


@pytest.mark.parametrize("topic", TOPICS)
def test_listed_defaults_can_be_typed_back(topic):
    settings = [line.split()[0] for line in run("list", topic).stdout.split("\n\n")[1].splitlines()]
    typed = run("data", topic, *(f"--set={setting}" for setting in settings))
    assert json.loads(typed.stdout) == json.loads(run("data", topic).stdout)


def test_rows_of_a_default_are_listed_apart():
    assert "  members=0.9,0.02,0.08;0.02,0.84,0.14 " in run("list", "alpha-mean").stdout


def test_listing_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "render.py", "list"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "matplotlib", "manim", "rich", "sympy"}


@pytest.mark.parametrize(
    "spelling", ["p=-1,0.5", "p=[-1, 0.5]", "p=(-1, 0.5)", " P = −1 , 1/2 ", "p=-1 .5", "p=(-1,5e-1,)"]
)
def test_spellings_of_a_point(spelling):
    found = json.loads(run("data", "Three_Geodesics", "-s", spelling).stdout)
    assert list(found) == ["topic", "params", "values", "panels"]
    assert (found["topic"], found["params"]["p"]) == ("three-geodesics", [-1, 0.5])


def test_rounded_probabilities_are_accepted():
    found = json.loads(
        run("data", "chart-bending", "-s", "family=Categorical", "-s", "point=0.333,0.333,0.333").stdout
    )
    assert found["values"]["expectation"] == pytest.approx([1 / 3, 1 / 3])


@pytest.mark.parametrize("command", ["figure", "data", pytest.param("video", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("three-geodesics -s p=0,0", ["p:", "sigma > 0"]),
        ("three-geodesics -s q=0,-1", ["q:", "sigma > 0"]),
        ("three-geodesics -s p=nan,1", ["p:", "finite"]),
        ("three-geodesics -s p=1e300,1", ["p:", "limit"]),
        ("three-geodesics -s p=0,1e-200", ["p:", "limit"]),
        ("three-geodesics -s p=1", ["p:", "2"]),
        ("three-geodesics -s p=", ["p:", "number"]),
        ("three-geodesics -s p", ["KEY=VALUE"]),
        ("three-geodesics -s p=0,1 -s p=0,2", ["twice"]),
        ("three-geodesics -s family=categorical -s p=0.5,0.6,0.1", ["p:", "sum"]),
        ("three-geodesics -s family=categorical -s p=1.2,-0.3,0.1", ["p:", "above 0"]),
        ("three-geodesics -s family=gausian", ["family:", "gaussian"]),
        ("tangent-gap -s potential=neglog -s base=-1", ["base:", "domain"]),
        ("tangent-gap -s potential=exp -s probe=1000", ["probe:", "limit"]),
        ("tangent-gap -s potential=sofplus", ["potential:", "softplus"]),
        ("tangent-gap -s prob=1", ["'prob'", "'probe'"]),
        ("tangent-gap -s base=1,500", ["base", "1.500 or 1500"]),
        ("legendre-intercept -s potential=xlogx -s theta=0", ["theta:", "domain"]),
        ("tangent-gap -s potential=x^3-x^4/20+x^2", ["not convex at"]),
        ("legendre-intercept -s potential=sin(x)", ["potential:", "not convex at"]),
        ("tangent-gap -s potential=__import__('os')", ["potential:"]),
        ("tangent-gap -s potential=x^2 -s domain=0,1 -s base=2", ["base:", "domain"]),
        ("chart-bending -s family=x^2-y^2", ["family:", "convex"]),
        ("chart-bending -s family=exp(x)+y^2 -s point=600,0", ["point:", "too steep"]),
        ("chart-bending -s family=poisson", ["family:", "dimension"]),
        ("three-geodesics -s family=gamma -s p=0,1", ["p:", "above 0"]),
        (
            "three-geodesics -s family=exp(x)+exp(y) -s domain=x+y<0.1 -s p=-2,2 -s q=2,-2",
            ["leaves the domain"],
        ),
        ("pythagoras -s family=categorical -s leg=1e6", ["leg:", "limit"]),
        ("pythagoras -s leg=-5", ["leg:", "leaves the family"]),
        ("pythagoras -s tilt=200", ["tilt:", "90"]),
        ("pythagorus", ["'pythagorus'", "'pythagoras'"]),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(command, arguments, words):
    extension = {"figure": "pdf", "video": "mp4", "data": "json"}[command]
    result = run(command, *arguments.split(), "-o", f"new/out.{extension}")
    assert result.exit_code == 2
    assert len(result.output.splitlines()) == 1
    assert all(word in result.stderr for word in words)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ("figure pythagoras -o a.mp4", ".pdf"),
        ("video pythagoras -o a.tex", ".mp4"),
        ("figure pythagoras --venue nips", "neurips"),
        ("figure pythagoras --width wide", "column"),
        ("video pythagoras -s tilt=200", "tilt:"),
        ("video pythagoras --theme drak", "dark"),
        ("build --only pythagorus", "pythagoras"),
        ("video pythagoras --size 1001x501", "1002x502"),
        ("video pythagoras --size 100000x100000", "8192"),
        ("video pythagoras --fps 1000", "240"),
        ("video pythagoras --transparent", "mov or webm"),
        ("video pythagoras --still 2", "png"),
        ("video pythagoras --still 20 -o a.png", "has 8"),
        ("video talk.py:Intro", "no file"),
        ("list pythagorus", "pythagoras"),
    ],
)
def test_bad_options(arguments, word):
    result = run(*arguments.split())
    assert (result.exit_code, files()) == (2, [])
    assert word in result.stderr


def test_python_gets_the_same_errors():
    with pytest.raises(ValueError, match=r"^p: "):
        duallyflat.figure("three-geodesics", p=(0, -1))
    with pytest.raises(duallyflat.BadInput, match="list of numbers"):
        duallyflat.figure("three-geodesics", p=3)


def test_a_failed_write_keeps_the_old_file(monkeypatch):
    def fill_the_disk(topic, params, paper, kind, draft, stem, each):
        draft.write_text("half")
        raise OSError(28, "No space left on device")

    Path("pythagoras.pdf").write_text("old")
    monkeypatch.setattr(figure_files, "write_topic", fill_the_disk)
    result = run("figure", "pythagoras")
    assert (result.exit_code, files(), Path("pythagoras.pdf").read_text()) == (1, ["pythagoras.pdf"], "old")
    assert "No space" in result.stderr


def test_with_no_manifest_build_makes_the_gallery_and_logs_plain_lines():
    result = run("build", "--only", "*.svg", "-j", "2")
    made = sorted(f"assets/{topic}.svg" for topic in TOPICS)
    assert files() == sorted([*made, "assets/duallyflat.record"])
    assert "gallery" in result.stderr.splitlines()[0]
    assert sorted(result.stderr.splitlines()[1:]) == [f"built {name}: it is new" for name in made]


def test_a_terminal_gets_progress_bars():
    screen, terminal = pty.openpty()
    command = [sys.executable, ROOT / "render.py", "build", "--only", "pythagoras.png"]
    subprocess.run(
        command, stderr=terminal, env=os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}, check=True
    )
    shown = os.read(screen, 1 << 16).decode(errors="replace")
    assert "━" in shown
    assert "0%" in shown


def test_without_manim_the_install_command_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "manim", None)
    result = run("video", "pythagoras")
    assert (result.exit_code, files()) == (2, [])
    assert "-m pip install" in result.stderr
    assert "manim<0.23,>=0.22" in result.stderr
    result = run("build", "--only", "pythagoras", "-j", "1")
    assert (result.exit_code, len(files())) == (1, 4)
    assert "failed assets/pythagoras.mp4: videos need" in result.stdout
