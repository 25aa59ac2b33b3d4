"""Small projects of a user's, to build."""

import json
import time
from pathlib import Path
from textwrap import dedent

import pytest

from tests.support.painted import run

PLOT = """
    from matplotlib.figure import Figure

    def plot(*heights):
        figure = Figure((1, 1))
        figure.add_subplot().plot(heights)
        return figure
"""


def write(files, folder="."):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def build(*options, expect=0):
    """The report on each file, by its name."""
    result = run("build", "--json", *options)
    assert result.exit_code == expect, result.output
    return {Path(item["file"]).name: item for item in json.loads(result.stdout)["outputs"]}


def having(status, report):
    return {name: item["reasons"] for name, item in report.items() if item["status"] == status}


def stale(*options):
    return having("stale", build("--dry-run", *options))


def contents(folder="assets"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("waited in vain")
