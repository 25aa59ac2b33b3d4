"""Scenes that use manim-voiceover, for which an empty module of that name stands in."""

import subprocess
import sys
from pathlib import Path

import manim as m
import pytest

from duallyflat.pipeline.manim_backend import voiceovers
from tests.support.projects import write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

# Each scene stays on until the other is loaded and has had time to start as well, were it let in.
TALK = """
    import os, time
    from pathlib import Path

    import manim_voiceover
    from manim import Scene

    loaded = Path(os.environ["DUALLYFLAT_CACHE"], "loaded")  # where no output depends on it
    (loaded / str(os.getpid())).mkdir(parents=True)

    class Voiced(Scene):
        def construct(self):
            print("start", file=open("log", "a"), flush=True)
            while len(os.listdir(loaded)) < 2:
                time.sleep(0.05)
            time.sleep(0.5)
            print("end", file=open("log", "a"), flush=True)
            self.wait()
"""
MANIFEST = """
    output = "."
    defaults = { size = "32x18", fps = 1 }
    assets.one.scene = "one/talk.py:Voiced"
    assets.two.scene = "two/talk.py:Voiced"
"""


def test_scenes_take_turns_and_are_built_into_the_manifests_own_folder():
    """The build locks its output folder, so a scene that waited for that folder would wait for ever."""
    write({"one/talk.py": TALK, "two/talk.py": TALK, "manim_voiceover.py": "", "duallyflat.toml": MANIFEST})
    subprocess.run([sys.executable, "-m", "duallyflat", "build", "-j", "2"], check=True, timeout=120)
    assert Path("log").read_text().split() == ["start", "end", "start", "end"]
    assert {path.name for path in Path().glob("*.mp4")} == {"one.mp4", "two.mp4"}
    assert not [*Path().rglob("*.lock")]


def test_a_cache_that_cannot_be_written_does_not_stop_a_scene(cache, monkeypatch):
    cache.write_text("not a folder")
    monkeypatch.setitem(sys.modules, "manim_voiceover", m)
    voiceovers.wait_for_voiceovers()
    assert cache.read_text() == "not a folder"


def test_takes_beside_the_scene_are_used_unless_the_current_folder_has_some():
    for folder in ("scenes/media", "media"):
        Path(folder, "voiceovers").mkdir(parents=True)
        with m.tempconfig({"media_dir": "./media"}):
            voiceovers.find_voiceovers(Path("scenes").absolute())
            assert Path(m.config.media_dir) == Path(folder)
