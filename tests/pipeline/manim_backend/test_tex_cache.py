"""Formulas that are kept between renders, and never stale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from duallyflat.pipeline.dependencies import kpathsea
from duallyflat.pipeline.dependencies.lookups import Lookup
from tests.support.painted import run
from tests.support.projects import build, contents, edit, stale, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")
needs_dvisvgm = pytest.mark.skipif(not all(map(shutil.which, ["latex", "dvisvgm"])), reason="needs TeX")

PROJECT = {
    "duallyflat.toml": 'assets.talk = { scene = "talk.py:Talk", quality = "l", size = [160, 90], fps = 5 }',
    "talk.py": r"""
        import manim as m

        template = m.TexTemplate()
        template.add_to_preamble(r"\usepackage{mine} \input{macros} \InputIfFileExists{more/late}{}{}")

        class Talk(m.Scene):
            def construct(self):
                self.add(m.MathTex(r"\one + \two", tex_template=template, font_size=200).shift(2 * m.UP))
                self.add(m.MathTex(r"\two^2", tex_template=template, font_size=200).shift(2 * m.DOWN))
                self.wait(0.2)
    """,
    "macros.tex": r"\newcommand{\one}{a}",
    "mine.sty": r"\newcommand{\two}{b}",
}
RAN = "latex has run"


def program(name, code):
    """Puts a shell script on the PATH."""
    write({name: f"#!/bin/sh\n{code}\n"}, folder := os.get_exec_path()[0])
    Path(folder, name).chmod(0o755)


@pytest.fixture
def tex_runs(in_empty_folder, tmp_path, monkeypatch, capfd):
    """Gives how many times LaTeX has run since it was last asked."""
    latex = shutil.which("latex")
    monkeypatch.setenv("PATH", f"{tmp_path}/tex/bin{os.pathsep}{os.environ['PATH']}")
    program("latex", f'echo {RAN} >&2; exec {latex} "$@"')
    write(PROJECT)
    return lambda: capfd.readouterr().err.count(RAN)


@pytest.fixture
def stand_ins(tex_runs):
    """They draw a bar whose width is what macros.tex holds, and log as kpathsea does."""
    log = "echo 'kdebug:returning from generic search([macros.tex]) => ./macros.tex' >&2"
    program("latex", f'echo {RAN} >&2; {log}; for last; do :; done; cp macros.tex "${{last%.tex}}.dvi"')
    svg = """<svg><g id='unique000'><rect width='$(cat "$last")' height='5'/></g></svg>"""
    program("dvisvgm", f'{log}; for last; do :; done; echo "{svg}" > "${{last%.dvi}}.svg"')
    write({"macros.tex": "3"})


def fresh_build():
    """The files and their record, made with the cache as it is."""
    shutil.rmtree("assets", ignore_errors=True)
    build()
    return contents()


@pytest.mark.usefixtures("stand_ins")
def test_a_kept_formula_has_the_dependencies_of_a_new_one(tex_runs):
    cold = fresh_build()
    assert tex_runs() == 2
    assert fresh_build() == cold
    assert tex_runs() == 0
    write({"macros.tex": "9"})
    assert stale() == {"talk.mp4": ["macros.tex changed"]}
    assert fresh_build()["talk.mp4"] != cold["talk.mp4"]


@pytest.mark.slow
@needs_dvisvgm
@pytest.mark.parametrize("ptrace", ["1", "0"])
def test_warm_renders_equal_cold_ones_after_edits(ptrace, tex_runs, monkeypatch, tmp_path):
    monkeypatch.setenv("DUALLYFLAT_PTRACE", ptrace)
    made = [fresh_build()]
    assert tex_runs() == 2
    assert fresh_build() == made[0]
    assert tex_runs() == 0
    edit("mine.sty", "{b}", "{W}")
    assert stale() == {"talk.mp4": ["mine.sty changed"]}
    made.append(fresh_build())
    write({"more/late.tex": r"\renewcommand{\one}{\int}"})
    made.append(fresh_build())
    if ptrace == "1":
        edit("talk.py", r"\input{macros}", r"\input{macros} \boldmath")
        made.append(fresh_build())
        edit("macros.tex", r"{a}", r"{a} \renewcommand{\two}{\pi}")
        made.append(fresh_build())
    assert len({files["talk.mp4"] for files in made}) == len(made)
    monkeypatch.setenv("DUALLYFLAT_CACHE", str(tmp_path / "empty"))
    assert fresh_build() == made[-1]


@pytest.mark.slow
@pytest.mark.usefixtures("stand_ins")
def test_tex_runs_again_for_another_program_or_search_path_or_the_date(tex_runs, monkeypatch):
    edit("talk.py", r"\two^2", r"\today")
    fresh_build()
    assert tex_runs() == 2
    fresh_build()
    assert tex_runs() == 1
    monkeypatch.setenv("TEXINPUTS", "styles:")
    fresh_build()
    assert tex_runs() == 2
    edit(shutil.which("dvisvgm"), "height='5'", "height='6'")
    fresh_build()
    assert tex_runs() == 2


@pytest.mark.slow
@pytest.mark.usefixtures("stand_ins")
def test_two_processes_fill_the_cache_at_once(tex_runs):
    command = [sys.executable, "-m", "duallyflat", "video", "talk.py:Talk", "--size", "160x90", "-o"]
    for process in [subprocess.Popen([*command, name]) for name in ("a.mp4", "b.mp4")]:
        assert process.wait() == 0
    assert tex_runs() >= 2
    subprocess.run([*command, "c.mp4"], check=True)
    assert tex_runs() == 0
    assert len({Path(f"{name}.mp4").read_bytes() for name in "abc"}) == 1


@pytest.mark.slow
@needs_dvisvgm
def test_an_error_is_not_kept(tex_runs):
    edit("macros.tex", "{a}", r"{\nope}")
    for _ in range(2):
        result = run("video", "talk.py:Talk", "-q", "l")
        assert result.exit_code
        assert "TeX: Undefined control sequence" in result.output
        assert tex_runs() == 1


def test_the_log_gives_what_was_found_and_where_else_it_could_have_been():
    log = (
        "kdebug:start generic search(files=[a.sty.tex a.sty], must_exist=0, find_all=0,"
        " path=.:/home/texmf/tex//:!!/usr/texmf/tex//)\n"
        "kdebug:  dir_list_search_list(files=[a.sty.tex a.sty], find_all=0, casefold=no)\n"
        "kdebug:returning from generic search([a.sty.tex a.sty]) => /my texmf/a.sty\n"
        "kdebug:start search(xname=aliases, must_exist=1, find_all=1, path=/etc)\n"
        "kdebug:returning from search(aliases) =>\n"
        "kdebug:returning from generic search([ls-r ls-R]) => /var/ls-R ./ls-R\n"
    )
    assert kpathsea.lookups(log, "/talk") == [
        Lookup("exists", "/talk/a.sty.tex"),
        Lookup("exists", "/talk/a.sty"),
        Lookup("listings", "/home/texmf/tex", "**"),
        Lookup("files", "/my texmf/a.sty"),
        Lookup("exists", "/etc/aliases"),
        Lookup("files", "/var/ls-R"),
        Lookup("files", "/talk/ls-R"),
    ]
