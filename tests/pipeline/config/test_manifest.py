from pathlib import Path

import pytest

from duallyflat.pipeline.config import manifest
from tests.support.painted import run
from tests.support.projects import build, contents, edit, having, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

CLEAN = """output = "out"
[defaults]
venue = "icml"
[assets."géodésiques"]
topic = "three-geodesics"
formats = ["pdf"]
params = { p = [0, 1] }
"""


def read(content):
    Path("duallyflat.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return manifest.read(Path("duallyflat.toml"), {})


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace('["pdf"]', '["PDF"]'),
        CLEAN.replace('["pdf"]', '[".pdf", "pdf"]'),
        CLEAN.replace('["pdf"]', '"pdf"'),
        CLEAN.replace('"icml"', '"icml\xa0"'),
        CLEAN.replace("icml", "ICML"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("three-geodesics", " Three_Geodesics "),
        CLEAN.replace("formats", "Format"),
    ],
)
def test_as_people_save_and_type_it(variant):
    assert read(variant) == read(CLEAN)


def test_nearer_settings_win():
    _, (first, second), _ = read("""
        defaults.size = "640x480"
        defaults.fps = 29.97
        defaults.colours = { e = "#112233", m = "#445566" }
        defaults.formats = "mp4"
        assets.a = { topic = "pythagoras", colours = { m = "#abcdef" } }
        assets.b = { topic = "pythagoras", quality = "L", fps = 10 }
    """)
    assert (first.options.size, str(first.options.fps)) == ((640, 480), "30000/1001")
    assert first.options.colours == (("e", "#112233"), ("m", "#ABCDEF"))
    assert (second.options.size, second.options.fps) == ((854, 480), 10)


@pytest.mark.parametrize(
    ("asset", "words"),
    [
        ('b = { topic = "pythagorus" }', ["'b'", "topic:", "pythagoras"]),
        ('b = { topic = "pythagoras", venu = "icml" }', ["'b'", "'venu'", "'venue'"]),
        ('b = { topic = "pythagoras", formats = ["pfd"] }', ["'b'", "formats:", "pdf"]),
        ('b = { topic = "pythagoras", formats = [] }', ["'b'", "formats:"]),
        ('b = { topic = "pythagoras", params = { p = [0, -1] } }', ["'b'", "p:", "sigma"]),
        ('b = { topic = "pythagoras", params = { leg = nan } }', ["'b'", "leg:", "finite"]),
        ('b = { topic = "pythagoras", params = 3 }', ["'b'", "params:", "table"]),
        ('b = { topic = "pythagoras", size = [101, 100] }', ["'b'", "size:", "102x100"]),
        ('b = { topic = "pythagoras", fps = 0 }', ["'b'", "fps:", "limits"]),
        ('b = { topic = "pythagoras", colours = { e = "blue" } }', ["'b'", "colours:", "#"]),
        ('b = { topic = "pythagoras", font = "missing.ttf" }', ["'b'", "font:"]),
        ('b = { topic = "pythagoras", font = "plots.py" }', ["'b'", "font:"]),
        ('"b{" = { topic = "pythagoras", formats = "tex" }', ["'b{'", "LaTeX"]),
        ('b = { topic = "pythagoras", formats = "gif", transparent = true }', ["'b'", "transparent:"]),
        ('b = { topic = "pythagoras", formats = "png", still = 9 }', ["'b'", "still:", "has 8"]),
        ('b = { topic = "pythagoras", figure = "plots.py:plot" }', ["'b'", "exactly one"]),
        ('b = { figure = "plots.py:plto" }', ["'b'", "figure:", "'plot'"]),
        ('b = { figure = "plots.py" }', ["'b'", "figure:", "plots.py:"]),
        ('b = { figure = "plots.py:plot", formats = "mp4" }', ["'b'", "formats:"]),
        ('b = { figure = "plots.py:plot", inputs = "runs/*.csv" }', ["'b'", "inputs:", "no file"]),
        ('b = { scene = "talk.py:Intro" }', ["'b'", "scene:", "no file"]),
        ('"../b" = { topic = "pythagoras" }', ["'../b'", "name"]),
        ('"/tmp/b" = { topic = "pythagoras" }', ["'/tmp/b'", "name"]),
        ('A = { topic = "pythagoras" }', ["'A'", "'a'"]),
        ("b = 3", ["'b'", "table"]),
        ('b = { topic = "pythagoras"', ["TOML", "line"]),
    ],
)
def test_each_error_names_the_asset_and_key_and_nothing_renders(asset, words):
    write(
        {
            "duallyflat.toml": f'[assets]\na = {{ topic = "tangent-gap" }}\n{asset}\n',
            "plots.py": "def plot(): ...",
        }
    )
    result = run("build")
    assert (result.exit_code, len(result.output.splitlines())) == (2, 1)
    assert all(word in result.stderr for word in words), result.stderr
    assert not Path("assets").exists()


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (CLEAN.encode("utf-16"), "UTF-8"),
        (b"", "empty"),
        (b"[asset.a]", "'assets'"),
        (b"".join(b'assets.a%d.topic = "pythagoras"\n' % n for n in range(5001)), "5000"),
        (b"#" * 9_000_000, "8 MB"),
    ],
    ids=["utf-16", "empty", "misspelt", "too many", "too large"],
)
def test_whole_manifests_that_are_refused(content, word):
    Path("duallyflat.toml").write_bytes(content)
    result = run("build")
    assert result.exit_code == 2
    assert word in result.stderr


def test_init_writes_a_manifest_that_builds_and_never_replaces_one():
    assert run("init").exit_code == 0
    assert set(having("built", build())) == {
        "descent.pdf",
        "descent.png",
        "geodesics.pdf",
        "geodesics.svg",
        "gap.pdf",
        "gap.tex",
    }
    Path("duallyflat.toml").write_text("# mine")
    assert (run("init").exit_code, Path("duallyflat.toml").read_text()) == (2, "# mine")
    Path("duallyflat.toml").rename("pictures.py")
    assert (run("init").exit_code, Path("pictures.py").read_text()) == (2, "# mine")
    assert not Path("duallyflat.toml").exists()


def test_paths_start_from_the_manifest():
    write(
        {
            "paper/figures.toml": """
                output = "out"
                assets."l'été 数学" = { topic = "tangent-gap", formats = "csv" }
            """
        }
    )
    build("paper/figures.toml")
    build("paper/figures.toml", "-o", "here")
    # The records differ only in the way back to the manifest.
    edit("here/duallyflat.record", "../paper/figures.toml", "../figures.toml")
    assert contents("paper/out") == contents("here")
    assert set(contents("here")) == {"l'été 数学.csv", "duallyflat.record"}
