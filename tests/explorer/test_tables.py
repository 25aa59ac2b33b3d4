"""The page may use the files of data that the command line names, and no others."""

import json
from pathlib import Path

import pytest

from duallyflat.errors import BadInput
from duallyflat.explorer.answers import answer
from duallyflat.explorer.queries import place_of, read_query
from duallyflat.pipeline.spec.outputs import Source
from tests.support.projects import write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

TABLE = "cat,dog,fox\n0.8,0.1,0.1\n0.2,0.2,0.6\n"


def asked(params, own=None):
    body = json.dumps({"topic": own.name if own else "alpha-mean", "params": params}).encode()
    return json.loads(answer("picture", read_query(body, own, ("my  data.csv",))))


def test_only_a_file_on_the_command_line_is_read():
    write({"my  data.csv": TABLE, "other.csv": TABLE})
    reply = asked({"members": "my  data.csv", "alpha": "-1"})
    assert reply["values"]["mean"] == "0.5, 0.15, 0.35"
    assert [slider["key"] for slider in reply["sliders"]] == ["alpha"]
    assert place_of("alpha-mean", {"members": "my  data.csv"}) == "#alpha-mean?members=my++data.csv"
    for name in ("other.csv", "other.csv/.", "'other.CSV'", "absent.npy"):
        with pytest.raises(BadInput, match="members: the page cannot name a file"):
            asked({"members": name})


def test_a_path_parameter_keeps_its_default(monkeypatch):
    monkeypatch.syspath_prepend(".")  # so that loading the file leaves sys.path as it was
    code = """
        from pathlib import Path
        from duallyflat import Plot

        def explored_cloud(file=Path("t.csv")):
            plot = Plot("categorical")
            plot.points(file)
            return plot
    """
    write({"t.csv": TABLE, "clouds.py": code})
    own = Source("topic", "explored_cloud", Path("clouds.py").absolute())
    assert asked({"file": "t.csv"}, own)["texts"] == {"file": "t.csv"}
    with pytest.raises(BadInput, match="file: the page cannot name a file"):
        asked({"file": "notes.txt"}, own)
