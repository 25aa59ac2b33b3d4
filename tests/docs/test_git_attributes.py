"""The attributes that the docs advise, through a real commit and clone."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from matplotlib.font_manager import findfont
from PIL import Image

from tests.support import ROOT
from tests.support.lectures import tone, write_sound
from tests.support.projects import build, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

(ADVISED,) = re.findall(r"```gitattributes\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)


def git(autocrlf, *words):
    settings = (f"core.autocrlf={autocrlf}", "user.name=test", "user.email=test@example.com")
    own = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    own |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(
        ["git", *(word for each in settings for word in ("-c", each)), *words], check=True, env=own
    )


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_a_clone_has_the_same_bytes_and_is_fresh():
    manifest = '[assets.a]\ntopic = "tangent-gap"\nformats = ["csv", "svg"]\ninputs = ["runs"]\n'
    write({".gitattributes": ADVISED, "duallyflat.toml": manifest, "runs/unix.csv": "a\n1\n"}, "paper")
    Path("paper/runs/windows.csv").write_bytes(b"a\r\n1\r\n")
    Path("paper/runs/looks-like-text.pdf").write_bytes(b"%PDF-1.4\r\nstream\r\n\xe2\n")
    write_sound("paper/runs/a-1.wav", tone(1))
    Image.new("RGB", (2, 2)).save("paper/runs/logo.png")
    shutil.copy(findfont("DejaVu Serif"), "paper/runs/font.ttf")
    build("paper")
    for author in ("false", "true", "input"):
        shutil.copytree("paper", author)
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the paper"]):
            git(author, "-C", author, *words)
        for reader in ("false", "true"):
            git(reader, "clone", "-q", author, f"{author}-{reader}")
            assert files_in(f"{author}-{reader}") == files_in("paper")
    build("true-true", "--check")


@pytest.mark.parametrize("example", ["paper", "course", "pictures"])
def test_the_examples_follow_the_advice(example):
    assert (ROOT / "examples" / example / ".gitattributes").read_text().endswith(ADVISED)
