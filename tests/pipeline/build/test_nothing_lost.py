"""Failures, interruptions and files in the way."""

import contextlib
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from duallyflat.pipeline.dependencies import record
from tests.support import ROOT
from tests.support.painted import run
from tests.support.projects import PLOT, build, contents, edit, having, stale, wait_for, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

TABLE = 'assets.gap = { topic = "tangent-gap", formats = "csv" }\n'
# `slow` says which processes are at work, starts one more, and waits to be let go.
SLOW = """
    import os, pathlib, subprocess, sys, time, drawing

    def slow():
        if not os.path.exists("go"):
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
            pathlib.Path("pids.tmp").write_text(f"{os.getpid()} {os.getppid()} {child.pid}")
            os.rename("pids.tmp", "pids")
        while not os.path.exists("go"):
            time.sleep(0.05)
        return drawing.plot(1)
"""


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@contextlib.contextmanager
def slow_build(*options):
    """A build that has finished gap.csv and is in the middle of slow.pdf."""
    write(
        {
            "duallyflat.toml": TABLE + 'assets.slow.figure = "plots.py:slow"',
            "drawing.py": PLOT,
            "plots.py": SLOW,
        }
    )
    Path("scratch").mkdir(exist_ok=True)
    command = [sys.executable, "-m", "duallyflat", "build", "-j", "1", *options]
    environment = os.environ | {"TMPDIR": str(Path("scratch").absolute())}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            wait_for(lambda: Path("pids").exists() and Path("assets/gap.csv").exists())
            yield process, [int(pid) for pid in Path("pids").read_text().split()]
        finally:
            process.kill()


@pytest.mark.parametrize(
    "blow", ["interrupt", "terminate", "kill the parent", "kill the task", "kill the worker"]
)
def test_a_stopped_build_leaves_nothing_behind_and_carries_on(blow):
    with slow_build() as (process, pids):
        for pid in {"kill the task": pids[:1], "kill the worker": pids[1::-1]}.get(blow, [process.pid]):
            os.kill(pid, {"interrupt": signal.SIGINT, "terminate": signal.SIGTERM}.get(blow, signal.SIGKILL))
        out, err = process.communicate(timeout=60)
    assert process.returncode != 0
    assert "Traceback" not in err
    assert ("failed assets/slow.pdf: its worker ended" in out) == (
        blow in ("kill the task", "kill the worker")
    )
    wait_for(lambda: not any(map(is_running, pids)))
    assert (set(contents()), list(Path("scratch").iterdir())) == ({"gap.csv", "duallyflat.record"}, [])
    Path("go").touch()
    assert list(having("built", build())) == ["slow.pdf"]


def test_a_second_build_waits_for_the_first():
    with slow_build() as (first, _):
        command = [sys.executable, "-m", "duallyflat", "build"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as second:
            assert "waiting for another build" in second.stderr.readline()
            Path("go").touch()
            # It plans anew after the wait: gap.csv is done, and `slow` had found no file "go".
            assert second.communicate(timeout=60)[0] == "1 built, 1 up to date\n"
        assert first.communicate(timeout=60)[0] == "2 built\n"


@pytest.mark.parametrize("full_at", [(shutil, "copyfile"), (Path, "write_text")], ids=["output", "record"])
def test_a_full_disk_keeps_the_old_files(monkeypatch, full_at):
    def fill(*args, **options):
        next(path for path in args if str(path).endswith(".part")).write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    write({"duallyflat.toml": TABLE})
    build()
    before = contents()
    edit("duallyflat.toml", " }", ", params.probe = 1 }")
    with monkeypatch.context() as patch:
        patch.setattr(*full_at, fill)
        assert "No space left" in build(expect=1)["gap.csv"]["error"]
    assert contents() == before
    assert list(having("built", build())) == ["gap.csv"]


def test_a_draft_left_by_a_killed_build_is_cleared():
    write({"duallyflat.toml": TABLE, "assets/.duallyflat-0123.part": "half"})
    build()
    assert set(contents()) == {"gap.csv", "duallyflat.record"}


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import helper\ndef bad():\n    helper.fail()", "helper.py:2: ZeroDivisionError: division by zero"),
        (
            "import numpy\ndef bad():\n    numpy.ones(-1)",
            "plots.py:3: ValueError: negative dimensions are not allowed",
        ),
        ("def bad():\n    return (", "plots.py:2: SyntaxError: '(' was never closed"),
        ("def bad():\n    raise SystemExit(0)", "plots.py:2: SystemExit: 0"),
        ("def bad():\n    print('noise')", "Figure"),
    ],
)
def test_one_failure_names_its_line_keeps_the_old_file_and_stops_nothing(code, error):
    write({"duallyflat.toml": 'assets.a.figure = "plots.py:bad"\n', "plots.py": PLOT + "\n    bad = plot"})
    build()
    old = contents()["a.pdf"]
    write(
        {
            "plots.py": code,
            "helper.py": "def fail():\n    1 / 0",
            "duallyflat.toml": 'assets.a.figure = "plots.py:bad"\n' + TABLE,
        }
    )
    report = build("-j", "1", expect=1)
    assert error in report["a.pdf"]["error"]
    assert (report["gap.csv"]["status"], contents()["a.pdf"], list(stale())) == ("built", old, ["a.pdf"])


@pytest.mark.parametrize("link", [False, True])
def test_a_file_that_no_build_wrote_is_replaced_only_by_force(link):
    write(
        {
            "duallyflat.toml": TABLE.replace('"csv"', '["csv", "json"]'),
            "mine": "mine",
            "assets/notes.txt": "mine",
        }
    )
    Path("assets/gap.csv").symlink_to("../mine") if link else shutil.copy("mine", "assets/gap.csv")
    report = build(expect=1)
    assert "--force" in report["gap.csv"]["error"]
    assert (report["gap.json"]["status"], contents()["gap.csv"]) == ("built", b"mine")
    assert len(having("built", build("--force", "--prune"))) == 2
    assert contents()["gap.csv"] != Path("mine").read_bytes() == contents()["notes.txt"] == b"mine"


def test_unused_outputs_are_reported_and_go_only_when_pruned():
    write(
        {
            "duallyflat.toml": TABLE
            + TABLE.replace("assets.gap", "assets.old")
            + TABLE.replace("assets.gap", "assets.edited")
        }
    )
    build()
    write({"duallyflat.toml": TABLE, "assets/edited.csv": "my work"})
    for options in ([], ["--check"], ["--prune", "--dry-run"]):
        result = run("build", *options)
        assert (result.exit_code, len(contents())) == (0, 4)
        assert "unused assets/old.csv" in result.stdout
    report = json.loads(run("build", "--prune", "--json").stdout)
    assert (report["removed"], report["unused"]) == (["assets/old.csv"], ["assets/edited.csv"])
    assert list(record.load(Path("assets"), force=False)) == ["edited.csv", "gap.csv"]
    build("--prune", "--force")
    assert set(contents()) == {"gap.csv", "duallyflat.record"}


def test_pruning_keeps_to_what_only_matches():
    write(
        {
            "duallyflat.toml": "\n".join(
                TABLE.replace("assets.gap", f"assets.{name}") for name in ("gap", "old", "older")
            )
        }
    )
    build()
    write({"duallyflat.toml": TABLE})
    build("--prune", "--only", "gap")
    assert len(contents()) == 4
    build("--prune", "--only", "old")
    assert set(contents()) == {"gap.csv", "older.csv", "duallyflat.record"}
    assert list(record.load(Path("assets"), force=False)) == ["gap.csv", "older.csv"]


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--prune"], ["--prune", "--force"], ["--check"]])
@pytest.mark.parametrize("manifest", [TABLE, "[assets.pythagoras]\ntopic = 'pythagoras'\nparams.tilt = 9"])
def test_the_gallery_leaves_the_outputs_of_a_mislaid_manifest_alone(manifest, options):
    write({"duallyflat.toml": manifest})
    build()
    before = contents()
    Path("duallyflat.toml").unlink()
    result = run("build", "--only", "pythagoras.pdf", *options)
    assert (result.exit_code, contents()) == (2, before)
    assert "was built from a manifest" in result.stderr


def test_a_check_with_no_manifest_says_so_unless_the_gallery_is_there():
    result = run("build", "--check")
    assert (result.exit_code, "no duallyflat.toml here to check" in result.stderr) == (2, True)
    build("--only", "pythagoras.svg")
    assert list(build("--check", "--only", "pythagoras.svg")) == ["pythagoras.svg"]


@pytest.mark.parametrize(
    ("old", "new", "word"),
    [
        ('"outputs"', "<<<<<<< HEAD", "merge"),
        ('"version": 2', '"version": 3', "newer"),
        ('"gap.csv"', '"../mine"', "damaged"),
    ],
)
def test_a_record_that_cannot_be_trusted_is_refused(old, new, word):
    write({"duallyflat.toml": TABLE, "mine": "mine"})
    build()
    before = contents()
    edit("assets/duallyflat.record", old, new)
    result = run("build", "--prune")
    assert result.exit_code == 2
    assert word in result.stderr
    build("--force", "--prune")
    assert (contents(), Path("mine").read_text()) == (before, "mine")


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_an_edited_output_is_set_aside_before_it_is_rebuilt(options):
    write({"duallyflat.toml": TABLE})
    build()
    ours = contents()["gap.csv"]
    for number in (1, 2):
        write({"assets/gap.csv": f"edit {number}"})
        result = run("build", "--json", *options)
        assert f"assets/gap.csv.{number}.bak" in result.stderr
        assert json.loads(result.stdout)["kept"] == [f"assets/gap.csv.{number}.bak"]
    build("--force", "--prune")
    kept = {name: content for name, content in contents().items() if name != "duallyflat.record"}
    assert kept == {"gap.csv": ours, "gap.csv.1.bak": b"edit 1", "gap.csv.2.bak": b"edit 2"}


def test_a_command_sets_aside_what_it_did_not_write():
    write({"talk.srt": "my subtitles", "paper.tex": "my paper", "empty.tex": ""})
    result = run(
        "video",
        "tangent-gap",
        "--size",
        "32x18",
        "--fps",
        "1",
        "--beats",
        "1",
        "--subtitles",
        "-o",
        "talk.mp4",
    )
    assert "talk.srt.1.bak" in result.stderr
    for topic in ("hessian", "pythagoras"):
        for target in ("paper.tex", "empty.tex"):
            assert run("figure", topic, "-o", target).exit_code == 0
    kept = {path.name: path.read_text() for path in Path().glob("*.bak")}
    assert kept == {"talk.srt.1.bak": "my subtitles", "paper.tex.1.bak": "my paper"}


@pytest.mark.parametrize(
    ("inputs", "command", "code"),
    [
        ("['photo.svg']", ["build", "--force"], 2),
        ("['*.svg']", ["build", "--force"], 2),
        ("[]", ["build", "--force"], 1),
        ("[]", ["figure", "plots.py:framed", "-o", "photo.svg"], 2),
        ("[]", ["figure", "plots.py:framed", "-o", "link.svg"], 2),
    ],
)
def test_an_output_is_never_its_own_input(inputs, command, code):
    manifest = (
        f"output = '.'\nassets.photo = {{ figure = 'plots.py:framed', formats = 'svg', inputs = {inputs} }}"
    )
    source = "import drawing\ndef framed(): return drawing.plot(len(open('photo.svg').read()))"
    write({"duallyflat.toml": manifest, "drawing.py": PLOT, "plots.py": source, "photo.svg": "mine"})
    Path("link.svg").symlink_to("photo.svg")
    result = run(*command)
    assert (result.exit_code, Path("photo.svg").read_text()) == (code, "mine")
    assert "one of its own inputs" in result.output


def test_manifests_that_share_a_folder_prune_only_their_own_files():
    def manifest(*names):
        return "output = '../assets'\n" + "".join(
            TABLE.replace("assets.gap", f"assets.{name}") for name in names
        )

    write({"paper/duallyflat.toml": manifest("a", "both"), "slides/duallyflat.toml": manifest("b", "both")})
    build("paper")
    assert "unused" not in run("build", "slides", "--prune", "--force", "--only", "b").stdout
    build("slides", "--prune")
    write({"paper/duallyflat.toml": manifest("a")})
    build("paper", "--prune")
    assert set(contents()) == {"a.csv", "b.csv", "both.csv", "duallyflat.record"}
    write({"slides/duallyflat.toml": manifest("b")})
    shutil.rmtree("paper")  # it may only be mislaid
    assert "takes --force" in run("build", "slides", "--prune").stdout
    assert set(contents()) == {"a.csv", "b.csv", "duallyflat.record"}


def test_a_record_of_format_1_opens_whole():
    shutil.copytree(ROOT / "tests/data/release-1", ".", dirs_exist_ok=True)
    stored = json.loads(Path("assets/duallyflat.record").read_text())
    entries = record.load(Path("assets"), force=False)
    assert (stored["version"], len(entries)) == (1, 4)
    for name, entry in entries.items():
        files = {lookup.path: answer for lookup, answer in entry.fingerprint.lookups.items()}
        expected = stored["outputs"][name]
        assert (entry.digest, entry.fingerprint.recipe, files) == tuple(
            map(expected.get, ("digest", "recipe", "files"))
        )

    edit("duallyflat.toml", "old =", "# old =")
    assert set(having("built", build("--prune"))) == {"gap.tex", "line.tex"}
    assert set(contents()) == {"gap.tex", "line.tex", "other.tex", "duallyflat.record"}
    assert json.loads(Path("assets/duallyflat.record").read_text())["version"] == 2
