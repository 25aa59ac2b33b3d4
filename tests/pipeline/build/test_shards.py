"""Shards share a build evenly, and their folders merge into the folder of one build."""

import random
import shutil
from itertools import permutations
from pathlib import Path

import pytest

from duallyflat.pipeline.build.shards import Shard
from duallyflat.pipeline.config import manifest
from tests.support.painted import run
from tests.support.projects import build, contents, edit, having, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

TABLES = "".join(
    f'assets.{name} = {{ topic = "tangent-gap", formats = "csv", params.probe = {probe} }}\n'
    for name, probe in zip("abc", (1.1, 1.2, 1.3), strict=True)
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    write({"duallyflat.toml": TABLES}, folder)
    build(folder)
    return folder


@pytest.fixture
def checkout(built, in_empty_folder):
    shutil.copytree(built, ".", dirs_exist_ok=True)


def merge(*folders):
    shutil.rmtree("merged", ignore_errors=True)
    for folder in folders:
        shutil.copytree(folder, "merged", dirs_exist_ok=True)


@pytest.mark.parametrize("seed", range(10))
def test_shares_are_even_and_complete_in_any_order(seed):
    rng = random.Random(seed)
    lines = [
        f'assets.a{number} = {{ topic = "pythagoras", formats = "pdf {rng.choice(["mp4", "svg", "gif"])}",'
        f' quality = "{rng.choice("lmhk")}" }}'
        for number in range(rng.randint(1, 40))
    ]
    write({"duallyflat.toml": "\n".join(lines)})
    outputs, total = manifest.read(Path("duallyflat.toml"), {}).outputs, rng.randint(1, 9)
    weights = {output.name: output.weight for output in outputs}
    shares = [Shard(number + 1, total).share(outputs) for number in range(total)]
    assert sorted(name for share in shares for name in share) == sorted(weights)
    loads = [sum(weights[name] for name in share) for share in shares]
    for share, load in zip(shares, loads, strict=True):
        # Handing over even its lightest file would not help.
        assert load - min(map(weights.get, share), default=0) <= min(loads) + 1e-9
    assert Shard(1, total).share(rng.sample(outputs, len(outputs))) == shares[0]


def test_empty_folders_merge_into_the_folder_of_one_build(checkout):
    assert list(build("--shard", "1/2", "-o", "one")) == ["a.csv", "c.csv"]
    assert list(build("--shard", "2/2", "-o", "two")) == ["b.csv"]
    assert run("build", "--shard", "7/9", "-o", "idle").stdout == "this shard has no files\n"
    assert list(stale("-o", "one")) == ["b.csv"]
    merge("one", "two", "idle")
    assert run("build", "--check", "-o", "merged").exit_code == 0
    assert having("built", build("-o", "merged")) == {}
    assert contents("merged") == contents()


def test_older_outputs_never_win_a_merge(checkout):
    edit("duallyflat.toml", "1.1", "2.1")
    edit("duallyflat.toml", "1.2", "2.2")
    for number in "12":
        shutil.copytree("assets", number)
        assert len(having("built", build("--shard", f"{number}/2", "-o", number))) == 1
    shutil.copytree("assets", "old")
    build()
    for order in permutations("12"):
        for base in ([], ["old"]):
            merge(*base, *order)
            assert stale("-o", "merged") == {}
            build("-o", "merged")
            assert contents("merged") == contents()
    merge("old", "1")
    assert stale("-o", "merged") == {"b.csv": ["params changed: probe"]}
    merge("1", "2", "old")
    assert list(stale("-o", "merged")) == ["a.csv", "b.csv"]


def test_shards_may_start_from_different_caches_or_share_a_folder(checkout):
    edit("duallyflat.toml", "1.2", "2.2")
    shutil.copytree("assets", "behind")
    build("--shard", "2/2")
    assert having("built", build("--shard", "1/2")) == stale() == {}
    build()
    shutil.copytree("assets", "ahead")
    assert having("built", build("--shard", "2/2", "-o", "ahead")) == {}
    assert "removed behind/b.csv: another shard" in run("build", "--shard", "1/2", "-o", "behind").stdout
    merge("ahead", "behind")
    assert having("built", build("-o", "merged")) == {}
    assert contents("merged") == contents()


def test_a_shard_leaves_a_file_that_no_build_wrote(checkout):
    write({"fresh/b.csv": "mine"})
    build("--shard", "3/3", "-o", "fresh")
    assert contents("fresh")["b.csv"] == b"mine"


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1/0", "2", "", "a/b", "-1/2"])
def test_a_bad_shard_is_refused(shard):
    result = run("build", "--shard", shard)
    assert (result.exit_code, "as in 2/4" in result.stderr, list(Path().iterdir())) == (2, True, [])
