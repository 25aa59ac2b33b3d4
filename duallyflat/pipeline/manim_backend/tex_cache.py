"""Keeps the SVG of each of a scene's formulas in the cache, with all that TeX read or looked for."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from functools import cache as memoized
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import manim
from manim.mobject.text import tex_mobject
from manim.utils import tex_file_writing

from duallyflat.figures.patching import patched
from duallyflat.pipeline.dependencies import cache, kpathsea
from duallyflat.pipeline.dependencies.digests import ABSENT, digest
from duallyflat.pipeline.dependencies.lookups import Lookup
from duallyflat.pipeline.dependencies.tracing import Tracer
from duallyflat.pipeline.spec.portable import short_digest

# No lookup shows that TeX has read the clock, so a formula that may have is set at every render.
_CLOCK = re.compile(rb"\\(today|day|month|year|time|currenttime|DTM\w+)(?![a-zA-Z])")


def keep_formulas() -> None:
    """For the rest of the process."""
    vars(tex_mobject)["tex_to_svg_file"] = _svg_file


def _svg_file(expression: str, environment: str | None = None, tex_template: Any = None) -> Path:
    template = tex_template or manim.config.tex_template
    source = tex_file_writing.generate_tex_file(expression, environment, template)
    svg, entry = source.with_suffix(".svg"), source.with_suffix(".json")
    if svg.exists() or source.with_suffix(template.output_format).exists():
        return tex_file_writing.tex_to_svg_file(expression, environment, template)
    name = _name(source, template)
    if cache.fetch(name, entry) and (kept := _if_fresh(*json.loads(entry.read_bytes()))):
        svg.write_text(kept, "utf-8")
        return svg
    runs = _Runs(source)
    with patched(tex_file_writing, "subprocess", SimpleNamespace(**vars(subprocess) | {"run": runs.run})):
        tex_file_writing.tex_to_svg_file(expression, environment, template)
    if lookups := runs.lookups():
        entry.write_text(json.dumps([svg.read_text("utf-8"), lookups]))
        cache.keep(name, entry)
    return svg


def _name(source: Path, template: Any) -> str:
    compilers = [template.tex_compiler] if isinstance(template.tex_compiler, str) else template.tex_compiler
    facts = [
        [source.read_text("utf-8"), compilers, template.output_format, os.getcwd()],  # noqa: PTH109
        [_program(name, os.environ.get("PATH")) for name in (*compilers, "dvisvgm")],
        {key: value for key, value in os.environ.items() if kpathsea.SETTINGS.search(key)},
        {*compilers} <= {"latex", "pdflatex"} or _system_fonts(),
        [manim.__version__, _own_code(), Tracer.running.sees_programs],
    ]
    return f"{short_digest(facts)}.tex"


@memoized
def _program(name: str, path: str | None) -> tuple[str, str] | None:
    with Tracer.running.unseen():
        found = shutil.which(name, path=path)
        return (found, digest(Path(found))) if found else None


@memoized
def _own_code() -> list[str]:
    return [digest(Path(file)) for file in (__file__, kpathsea.__file__)]


@memoized
def _system_fonts() -> str:
    """XeTeX and LuaTeX find these without kpathsea."""
    from matplotlib.font_manager import findSystemFonts

    with Tracer.running.unseen():
        fonts = {file: Path(file).stat() for file in findSystemFonts() if Path(file).exists()}
    return short_digest({file: (status.st_size, status.st_mtime_ns) for file, status in fonts.items()})


def _if_fresh(svg: str, lookups: list[tuple[Any, str, bool]]) -> str | None:
    """It stops at the first change, so the task gains no lookup that TeX would not make again."""
    tracer, folder = Tracer.running, os.getcwd()  # noqa: PTH109
    changed = Path(folder).stat().st_mtime_ns
    with tracer.unseen():
        for fields, answer, is_users in lookups:
            lookup = Lookup(*fields)
            if is_users:
                tracer.note(lookup)
            # Every formula asks the same of the system, and misses the same hundred names in this folder.
            is_missed = answer == ABSENT and os.path.dirname(lookup.path) == folder  # noqa: PTH120
            if (lookup.answer() if is_users and not is_missed else _answer(lookup, changed)) != answer:
                return None
    return svg


@memoized
def _answer(lookup: Lookup, folder_changed: int) -> str:
    return lookup.answer()


class _Runs:
    """The runs of TeX and dvisvgm for one formula."""

    def __init__(self, source: Path) -> None:
        self._source, self._began, self._mark = source, time.time(), Tracer.running.mark()
        self._searches: list[list[Lookup]] = []

    def run(self, command: list[str], **options: Any) -> Any:
        options |= {"env": os.environ | kpathsea.LOGGING, "stderr": subprocess.PIPE}
        done = subprocess.run(command, check=False, **options)
        log = os.fsdecode(done.stderr)
        sys.stderr.write(kpathsea.LOG_LINE.sub("", log))
        self._searches.append([] if done.returncode else kpathsea.lookups(log, os.getcwd()))  # noqa: PTH109
        return done

    def lookups(self) -> list[tuple[Lookup, str, bool]] | None:
        """Each with its answer, and whether it counts for the task. None if they do not settle the SVG."""
        tracer, traced = Tracer.running, Tracer.running.since(self._mark)
        if not all(self._searches) or traced.written:
            return None
        own_folder, changed = f"{self._source.parent.absolute()}/", Path.cwd().stat().st_mtime_ns
        searched = [each for run in self._searches for each in run if not each.path.startswith(own_folder)]
        read = [each for each in searched if each.kind == "files" and tracer.counts(each.path)]
        with tracer.unseen():
            for lookup in read:  # the task sees these even where it cannot trace programs
                tracer.note(lookup)
            users = traced.lookups | {each: each.answer() for each in read if each not in traced.lookups}
            answers = users | {each: _answer(each, changed) for each in searched if each not in users}
            files = [Path(each.path) for each, answer in answers.items() if answer != ABSENT]
            if any(file.is_file() and file.stat().st_ctime > self._began - 0.05 for file in files):
                return None  # TeX may have seen it before it was saved
            texts = [self._source, *(Path(each.path) for each in read)]
            if any(_CLOCK.search(file.read_bytes()) for file in texts if file.is_file()):
                return None
        return [(lookup, answer, lookup in users) for lookup, answer in answers.items()]
