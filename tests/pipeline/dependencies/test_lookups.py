"""Whatever the user's code learns from the disk, and by whatever means, is a dependency. Nothing else is."""

import json
import os
import py_compile
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import matplotlib
import pytest

from duallyflat.pipeline.dependencies import cache, digests, record
from duallyflat.pipeline.dependencies.lookups import Lookup
from duallyflat.pipeline.dependencies.scope import absolute
from duallyflat.pipeline.spec.portable import located, portable
from tests.support.painted import run
from tests.support.projects import PLOT, build, having, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")

HEADER = """
import concurrent.futures, ctypes, glob, multiprocessing, os, shutil, sqlite3, subprocess, sys, tempfile
from pathlib import Path
import lxml.etree, numpy
import drawing

def size(name): return len(Path(name).read_text())
def python(code): return subprocess.run([sys.executable, "-c", code], check=True)
def shell(line): return subprocess.run(line, shell=True, stdout=subprocess.DEVNULL)
def pool(method, name):
    with multiprocessing.get_context(method).Pool(1) as workers:
        return workers.map(size, [name])
"""
# What the code does, and the file that is then written anew. Each case has a folder of its own, as `D`.
FROM_PYTHON = {
    "above": ("size(Path(__file__).parent.parent / 'results/loss.txt')", "../results/loss.txt"),
    "dots": ("size('../results/../results/more.txt')", "../results/more.txt"),
    "globbed": ("glob.glob(D + '/run*.csv')", "D/run2.csv"),
    "path_globbed": ("[*Path(D).glob('*/*.csv')]", "D/deep/run.csv"),
    "deeply": ("[*Path(D).rglob('*.csv')]", "D/very/deep/run.csv"),
    "listed": ("os.listdir(D)", "D/new"),
    "iterated": ("[*Path(D).iterdir()]", "D/new"),
    "walked": ("[*os.walk(D)]", "D/deep/new"),
    "tested": ("os.path.exists(D + '/new')", "D/new"),
    "path_tested": ("Path(D, 'new').is_dir()", "D/new/file"),
    "accessed": ("os.access(D + '/new', os.R_OK)", "D/new"),
    "measured": ("os.path.getsize(D + '/data')", "D/data"),
    "memo": ("os.path.exists(D + '/memo') or Path(D, 'memo').write_text('1')", "D/memo"),
    "updated": ("open(D + '/data', 'r+').read()", "D/data"),
    "appended": ("open(D + '/data', 'a').close(), size(D + '/data')", "D/data"),
    "thread": ("concurrent.futures.ThreadPoolExecutor().submit(size, D + '/data').result()", "D/data"),
    "forked": ("pool('fork', D + '/data')", "D/data"),
    "spawned": ("pool('spawn', D + '/data')", "D/data"),
    "child": ("python(f'import csv, glob; glob.glob({D!r} + \"/*.csv\")')", "D/new.csv"),
    "argument": ("subprocess.check_output(['cat', 'data'], cwd=D)", "D/data"),
    "database": ("sqlite3.connect(D + '/e.db').execute('select * from t').fetchall()", "D/e.db"),
    "cached_at_home": ("numpy.loadtxt(Path.home() / '.cache/mine.txt')", "../home/.cache/mine.txt"),
}
FROM_COMPILED_CODE = {
    "xml": ("lxml.etree.parse(D + '/a.xml')", "D/a.xml"),
    "c_open": ("ctypes.CDLL(None).fopen(f'{D}/data'.encode(), b'r')", "D/data"),
    "c_missing": ("ctypes.CDLL(None).open(f'{D}/new'.encode(), 0)", "D/new"),
    "piped": ("shell(f'cd {D}; wc < data | cat')", "D/data"),
    "shell_glob": ("shell(f'ls {D}/*.csv 2>&1')", "D/new.csv"),
    "isolated": ("subprocess.run([sys.executable, '-Ec', 'import module'], cwd=D)", "D/module.py"),
    "shell_test": ("shell(f'test -f {D}/new')", "D/new"),
}
# None of these may leave a trace that a second run, a clone or an unrelated file would upset.
HARMLESS = {
    "temporary": "with tempfile.TemporaryDirectory() as t: Path(t, 'a').touch(); size(t + '/a')",
    "scratch": "Path(D, 'a').write_text(str(os.getpid())); size(D + '/a')",
    "logged": "os.makedirs(D + '/logs', exist_ok=True); print(os.getpid(), file=open(D + '/logs/a', 'a'))",
    "removed": "os.path.exists(D + '/a'); Path(D, 'a').write_text('1'); os.remove(D + '/a')",
    "system": "shutil.which('nothing'); shell('date; ls /usr/share'); Path(__file__).resolve().exists()",
    "libraries": "import importlib.metadata as m, mimetypes; [*m.distributions()]; mimetypes.init()",
}
traces_system_calls = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets them be seen")


def change(path):
    if path.endswith(".db"):
        with closing(sqlite3.connect(path)) as database:
            database.executescript("create table if not exists t(x); insert into t values(1)")
    else:
        write({path: "22"})


def project(cases):
    """Returns the file that each case depends on, by its output."""
    bodies = {name: case if isinstance(case, str) else case[0] for name, case in cases.items()}
    code = "".join(
        f"def {name}(D='{name}'):\n    {body}\n    return drawing.plot(1)\n" for name, body in bodies.items()
    )
    assets = "".join(f'assets.{name} = {{ figure = "plots.py:{name}", formats = "tex" }}\n' for name in cases)
    write({"duallyflat.toml": assets, "drawing.py": PLOT, "plots.py": HEADER + code})
    write({"../results/loss.txt": "1", "../results/more.txt": "1", "../home/.cache/mine.txt": "1"})
    for name in cases:
        write({"data": "1", "a.xml": "<a/>", "deep/old": "", "module.py": ""}, name)
        py_compile.compile(f"{name}/module.py")
        change(f"{name}/e.db")
    return {
        f"{name}.tex": case[1].replace("D/", f"{name}/")
        for name, case in cases.items()
        if name not in HARMLESS
    }


@pytest.mark.parametrize(
    "ptrace", [pytest.param("1", marks=traces_system_calls), pytest.param("0", marks=pytest.mark.slow)]
)
def test_each_way_of_reading_is_seen_and_nothing_else(ptrace, monkeypatch, tmp_path):
    monkeypatch.setenv("DUALLYFLAT_PTRACE", ptrace)
    monkeypatch.setenv("PATH", os.defpath)  # without this Python's own folder
    monkeypatch.setenv("MPLCONFIGDIR", matplotlib.get_cachedir())
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    files = project(FROM_PYTHON | HARMLESS | (FROM_COMPILED_CODE if ptrace == "1" else {}))
    build()
    write({"notes.md": "", "globbed/other.txt": "", "listed/.DS_Store": ""})
    assert stale() == {}
    assert str(tmp_path) not in Path("assets/duallyflat.record").read_text()
    for name, entry in record.load(Path("assets"), force=False).items():
        found = (lookup.path for lookup, answer in entry.fingerprint.lookups.items() if answer != "absent")
        places = {path.partition("/")[0] for path in found} - {"plots.py", "drawing.py"}
        assert places <= {
            files.get(name, name.removesuffix(".tex")).replace("../home", "~").partition("/")[0]
        }

    shutil.copytree(".", tmp_path / "clone/paper", ignore=shutil.ignore_patterns("logs", "a"))
    shutil.copytree("../results", tmp_path / "clone/results")
    assert stale(tmp_path / "clone/paper") == {}

    for count, file in enumerate(files.values(), 1):
        change(file)
        assert list(stale()) == [*files][:count]


@traces_system_calls
def test_a_scenes_font_and_sound_and_a_link_that_is_pointed_elsewhere():
    scene = """
        from pathlib import Path
        from manim import *

        class Titled(Scene):
            def construct(self):
                with register_font("f.ttf"):
                    self.add(Text(Path("latest/title").resolve().read_text(), font="DejaVu Serif"))
    """
    asset = 'assets.a = { scene = "talk.py:Titled", formats = "png", size = "32x18" }'
    write({"duallyflat.toml": asset, "talk.py": scene, "one/title": "a", "two/title": "b"})
    fonts = Path(matplotlib.get_data_path(), "fonts/ttf")
    shutil.copy(fonts / "DejaVuSerif.ttf", "f.ttf")
    Path("latest").symlink_to("one")
    build()
    write({"notes.md": ""})
    assert stale() == {}
    shutil.copy(fonts / "DejaVuSerif-Bold.ttf", "f.ttf")
    Path("latest").unlink()
    Path("latest").symlink_to("two")
    assert stale() == {"a.png": ["f.ttf changed", "latest changed"]}


def test_one_build_is_enough_when_an_asset_reads_anothers_output():
    code = """
        import glob, drawing
        def read(): return drawing.plot(len(open("assets/gap.csv").read()))
        def searched(): return drawing.plot(len(glob.glob("assets/*.csv")))
    """
    manifest = """
        assets.read = { figure = "plots.py:read", formats = "tex" }
        assets.searched = { figure = "plots.py:searched", formats = "tex" }
        assets.gap = { topic = "tangent-gap", formats = "csv" }
    """
    write({"duallyflat.toml": manifest, "drawing.py": PLOT, "plots.py": code})
    assert len(having("built", build("-j", "1"))) == 3
    assert stale() == {}


@pytest.mark.parametrize(("output", "inputs"), [("assets", "."), (".", "."), ("out/figures", "**/*")])
def test_inputs_that_surround_the_outputs_leave_them_out(output, inputs):
    assets = "".join(f'assets.{name} = {{ topic = "hessian", formats = "csv" }}\n' for name in "ab")
    write({"duallyflat.toml": f'output = "{output}"\ndefaults.inputs = "{inputs}"\n{assets}'})
    build()
    assert run("build", "--check").exit_code == 0
    write({f"{output}/data.txt": "1"})
    assert len(stale()) == 2


def test_a_large_file_is_read_again_only_when_it_may_have_changed(monkeypatch):
    monkeypatch.setattr(digests, "_LARGE", 1)
    monkeypatch.setattr(digests, "_SETTLED", 0)
    write({"data": "1"})
    first, times = digests.digest(Path("data")), Path("data").stat()
    with monkeypatch.context() as patch:
        patch.setattr(digests, "file_digest", None)
        assert digests.digest(Path("data")) == first
    time.sleep(0.02)
    write({"data": "2"})
    os.utime("data", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert digests.digest(Path("data")) != first


def test_a_pipe_is_not_read_for_its_digest():
    os.mkfifo("pipe")
    assert digests.digest(Path("pipe")) == digests.ABSENT


@pytest.mark.parametrize("path", ["/home/ada/data/a", "/srv/paper/~/a", "/srv/results/a", "/mnt/a"])
def test_recorded_paths_lead_back_and_name_no_user(path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    name = portable(Path(path), Path("/srv/paper"))
    assert (located(name, Path("/srv/paper")), name.startswith("/"), "ada" in name) == (path, False, False)


def test_two_dots_after_a_link_lead_where_the_system_takes_them():
    write({"far/away/file": ""})
    Path("link").symlink_to("far/away")
    here = str(Path.cwd())
    assert [absolute(path, here) for path in ("link/file", "link/../x", "link/..")] == [
        f"{here}/link/file",
        f"{here}/far/x",
        f"{here}/far",
    ]


def test_lookups_pass_through_a_record_whatever_their_names():
    lookups = {Lookup("files", os.fsdecode(b"caf\xe9")): "1", Lookup("listings", "a[1]", "**/*.csv"): "2"}
    entry = record.RecordEntry("0", record.Fingerprint({}, lookups, {}, {}), ("../duallyflat.toml",))
    record.save(Path(), {"a.pdf": entry})
    assert record.load(Path(), force=False) == {"a.pdf": entry}
    assert json.loads(Path(record.FILE_NAME).read_bytes())["outputs"]["a.pdf"]["listings"] == {
        "a[1]//**/*.csv": "2"
    }


SLIDES = """
    import os
    from pathlib import Path
    from manim import Scene, Square

    class Slides(Scene):
        def construct(self):
            names = sorted(path.stem for path in Path("slides").glob("*.txt"))
            for name in [*names, *os.environ["MORE"].split()]:
                self.next_section(name)
                self.add(Square())
                self.wait(2)
"""


@pytest.mark.slow
def test_subtitles_follow_the_scene_and_not_the_chapter_cache(monkeypatch):
    asset = 'assets.a = { scene = "talk.py:Slides", formats = "srt", size = "32x18", fps = 1 }'
    write({"duallyflat.toml": asset, "talk.py": SLIDES, "slides/one.txt": ""})
    command = ("video", "talk.py:Slides", "--size", "32x18", "--fps", "1", "-o", "b.srt")
    monkeypatch.setenv("MORE", "")
    build()
    write({"slides/two.txt": ""})
    build()
    assert Path("assets/a.srt").read_text().count("-->") == 2
    monkeypatch.setenv("MORE", "three")  # which no tracking sees
    assert run(*command).exit_code == 0
    assert Path("b.srt").read_text().count("-->") == 3


def test_force_takes_nothing_from_the_cache():
    asset = (
        'assets.a = { topic = "tangent-gap", formats = ["mp4", "srt"], size = "32x18", fps = 1, beats = 1 }'
    )
    write({"duallyflat.toml": asset})
    build()
    before = {path.name: path.stat().st_ino for path in cache.folder().iterdir()}
    build("--force")
    # A piece that is made again is a new file, even with the same bytes.
    assert len(before) >= 3
    assert [name for name, inode in before.items() if (cache.folder() / name).stat().st_ino == inode] == []


def test_files_cut_from_one_run_of_a_scene_follow_a_new_run(monkeypatch):
    asset = 'assets.a = { scene = "talk.py:Slides", formats = ["mp4", "srt"], size = "32x18", fps = 1 }'
    write({"duallyflat.toml": asset, "talk.py": SLIDES})
    monkeypatch.setenv("MORE", "one")
    build()
    shutil.rmtree(cache.home())
    Path("assets/a.mp4").unlink()
    monkeypatch.setenv("MORE", "one two")
    assert having("built", build())["a.srt"] == ["Slides was rendered again"]
    assert Path("assets/a.srt").read_text().count("-->") == 2
