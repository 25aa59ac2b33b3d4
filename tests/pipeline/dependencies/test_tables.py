"""A file of data that a parameter names is an input, wherever the output is made."""

import json
import os
from pathlib import Path

import pytest

from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.workers import remote_job
from tests.support.painted import run
from tests.support.projects import build, contents, edit, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

TABLE = "cat,dog,fox\n0.8,0.1,0.1\n0.2,0.2,0.6\n"


def project(members, formats):
    params = f"{{ members = {json.dumps(str(members))}, alpha = -1 }}"
    write(
        {"paper/duallyflat.toml": f"[assets.a]\ntopic = 'alpha-mean'\nformats = {formats}\nparams = {params}"}
    )
    write({"paper/runs/t.csv": TABLE})


def test_it_is_found_from_the_manifest_and_tracked():
    project("runs/t.csv", ["json"])
    build("paper")
    assert json.loads(Path("paper/assets/a.json").read_text())["values"]["mean"][0] == pytest.approx(0.5)
    assert not stale("paper")
    edit("paper/runs/t.csv", "0.8,0.1", "0.7,0.2")
    assert stale("paper") == {"a.json": ["runs/t.csv changed"]}


def test_an_absolute_path_is_written_nowhere_and_travels_to_a_cluster():
    project(Path("paper/runs/t.csv").absolute(), ["json", "tex"])
    build("paper")
    written = contents("paper/assets")
    assert b"t.csv" in written["a.tex"] and not any(
        Path.cwd().parent.name.encode() in each for each in written.values()
    )
    output = manifest.read(Path("paper/duallyflat.toml"), {}).outputs[0]
    job = remote_job.Sender().pack(output)
    Path("paper/runs/t.csv").unlink()
    assert remote_job.make(job, ".", 1, lambda: True).result == written[output.name]


def test_an_output_never_replaces_its_table():
    write({"t.csv": TABLE})
    assert run("data", "alpha-mean", "-s", "members=t.csv", "-o", "t.csv").exit_code == 2
    assert Path("t.csv").read_text() == TABLE


@pytest.mark.slow
def test_the_cache_of_segments_goes_by_its_content():
    def video(text):
        write({"t.csv": text})
        os.utime("t.csv", (0, 0))
        options = ("--size", "160x90", "--fps", "2", "--beats", "1", "-s", "members=t.csv", "-o", "a.mp4")
        assert run("video", "alpha-mean", *options).exit_code == 0
        return Path("a.mp4").read_bytes()

    assert video(TABLE) != video(TABLE.replace("0.2,0.2,0.6", "0.2,0.6,0.2"))
