"""A story in each kind of file, from the command line, a manifest and Python."""

import shlex
import tomllib
from pathlib import Path

import pytest
from pypdf import PdfReader

import duallyflat
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.pipeline.config import manifest
from duallyflat.pipeline.gallery.commands import command_for
from tests.support.painted import run
from tests.support.projects import build, contents, edit, having, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

TALK = r"""
    [defaults]
    size = "96x54"
    fps = 4

    [assets.talk]
    topic = "tangent-gap"
    formats = ["mp4", "srt", "json"]
    story = [
        2, { caption = 'Costs $5: \val{probe}', move = { probe = 3 }, seconds = 1 }, { caption = "Two." }, 1
    ]
"""


@pytest.mark.slow
def test_a_story_is_subtitled_and_a_change_renders_only_what_it_touches(cache, monkeypatch):
    write({"duallyflat.toml": TALK})
    build()
    assert "Costs $5: 3.000" in Path("assets/talk.srt").read_text() and not stale()
    assert len(list(cache.glob("pieces/*.mp4"))) >= 4
    before = {*cache.glob("pieces/*")}
    edit("duallyflat.toml", "Two.", "Too.")
    assert set(having("built", build())) == {"talk.mp4", "talk.srt"}
    assert len([path for path in {*cache.glob("pieces/*")} - before if path.suffix == ".mp4"]) == 2

    edit("duallyflat.toml", "probe = 3", "probe = 3.1")
    first = contents()["talk.mp4"]
    build("--only", "*.mp4")
    warm = contents()["talk.mp4"]
    monkeypatch.setenv("DUALLYFLAT_CACHE", str(Path("another-cache").absolute()))
    build("--only", "*.mp4", "--force", "-j", "1")
    assert first != warm == contents()["talk.mp4"]


@pytest.mark.slow
def test_a_sweep_is_the_same_from_a_manifest_its_gallery_command_and_python():
    asset = 'topic = "kl-asymmetry"\nformats = "png"\nstill = "last"\nquality = "l"\n'
    write({"duallyflat.toml": f"[assets.end]\n{asset}sweep = {{ q = [-1, 1.5], p = '0.5,1' }}"})
    build()
    (output,) = manifest.read(Path("duallyflat.toml"), {}).outputs
    command = shlex.split(command_for(output, ["build"]))
    assert command.count("--sweep") == 2 and run(*command[1:]).exit_code == 0
    story = ["1-", {"move": {"q": (-1, 1.5)}}]
    duallyflat.video("kl-asymmetry", "python.png", quality="l", story=story, sweep={"p": (0.5, 1)})
    assert Path("end.png").read_bytes() == Path("python.png").read_bytes() == contents()["end.png"]


@pytest.mark.slow
def test_a_script_has_the_beats_as_they_are_played():
    assert run("script", "tangent-gap", "--sweep", "probe=3", "-o", "words.toml").exit_code == 0
    text = Path("words.toml").read_text()
    assert '# speech = "Now probe moves to 3."' in text.partition("[tangent-gap.8]")[2]
    assert "Now probe moves to {1}." in tomllib.loads(text)["phrases"]


def test_a_subclassed_scene_keeps_its_figure_and_its_story_in_the_handout():
    scene = """
        from duallyflat.scenes import TangentGap

        class Mine(TangentGap):
            params = {"probe": 1.75}
            story = [1, {"caption": "A beat of my own."}]
    """
    lecture = """
        [assets.mine]
        scene = "talk.py:Mine"
        formats = []

        [lectures.week]
        chapters = ["mine"]
        formats = ["pdf"]
    """
    write({"talk.py": scene, "duallyflat.toml": lecture})
    build()
    text = "".join("".join(page.extract_text() for page in PdfReader("assets/week.pdf").pages).split())
    opening = "".join(load_topic("tangent-gap", {}).caption().split()[:3])
    assert all(words in text for words in (opening, "heightabovethetangent", "1.75", "Abeatofmyown."))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("story = [2]", "story: only a video has one"),
        (
            'formats = "mp4"\nstory = [{ sho = "P" }]',
            "story: entry 1: unknown key 'sho'; did you mean 'show'",
        ),
        ('formats = "mp4"\nsweep = { prob = 1 }', "sweep: unknown parameter 'prob'; did you mean 'probe'"),
    ],
)
def test_a_fault_is_found_before_anything_renders(keys, message):
    write({"duallyflat.toml": f'[assets.talk]\ntopic = "tangent-gap"\n{keys}'})
    result = run("build")
    assert result.exit_code == 2 and message in result.stderr and not Path("assets/talk.mp4").exists()
