"""Writes the gallery's HTML. Previews and subtitles are inside it, and other files are relative links."""

import base64
import io
import shlex
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from duallyflat.diagrams.core.catalog import subjects
from duallyflat.layout.plain import unicode
from duallyflat.pipeline import templates
from duallyflat.pipeline.config.exhibits import is_lecture, part_key, subtitles_of
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.digests import digest
from duallyflat.pipeline.dependencies.fingerprints import program_digest
from duallyflat.pipeline.gallery.commands import build_command, command_for
from duallyflat.pipeline.gallery.headings import Heading, heading_of
from duallyflat.pipeline.lectures import assembly
from duallyflat.pipeline.spec.outputs import Gallery, Output
from duallyflat.pipeline.spec.portable import short_digest
from duallyflat.pipeline.spec.tasks import Task

_WIDEST = {"figure": 1400, "poster": 960}  # pixels
# The formats that a preview links to, in order of preference.
_LINKED = {"figure": ("svg", "pdf", "png"), "poster": ("gif", "mov", "png", "html", "svg", "pdf")}


class _Preview(NamedTuple):
    kind: str  # "poster" or "figure"
    data: str  # the picture, as a URL
    width: int
    height: int
    link: str  # the name of the file that it stands for, once there is one


class _Subtitles(NamedTuple):
    language: str
    data: str  # as a URL, since a page from disk may not load a file of them


class _Exhibit(NamedTuple):
    """An asset or a lecture."""

    name: str
    heading: Heading
    files: dict[str, str]  # names, by format
    missing: list[str]  # those that were not built
    coming: list[str]  # those that the build has yet to make
    previews: list[_Preview]
    subtitles: _Subtitles | None
    commands: list[str]


def write(task: Task, gallery: Gallery) -> None:
    gallery = gallery._replace(build=(*gallery.build, *gallery.destination))
    exhibits = [_exhibit(task, gallery, name, outputs) for name, outputs in gallery.exhibits.items()]
    uses = Counter(each.heading.title for each in exhibits)
    sections = (
        _by_subject(exhibits)
        if gallery.is_built_in
        else {"": sorted(exhibits, key=lambda each: not each.heading.chapters)}
    )
    html = templates.load("gallery.html").render(
        title=unicode(gallery.title),
        sections=sections,
        coming=len(gallery.coming),
        shared_titles=[title for title, count in uses.items() if count > 1],
        build=shlex.join(["duallyflat", *gallery.build]),
    )
    task.file.write_text(html, encoding="utf-8")


def _by_subject(exhibits: list[_Exhibit]) -> dict[str, list[_Exhibit]]:
    named = {each.name: each for each in exhibits}
    return {
        subject: [named[name] for name in topics if name in named] for subject, topics in subjects().items()
    }


def _exhibit(task: Task, gallery: Gallery, name: str, outputs: list[Output]) -> _Exhibit:
    coming = [output.name for output in outputs if output.name in gallery.coming]
    missing = [output.name for output in outputs if output.name in gallery.missing]
    files = {output.format: output.name for output in outputs if output.name not in (*missing, *coming)}
    previews = [
        _preview(kind, picture, files)
        for kind in ("poster", "figure")
        if (files or coming) and (picture := task.output.part_files.get(part_key(name, kind)))
    ]
    if is_lecture(outputs[0]):
        commands = [build_command(gallery.build, name)]
    else:
        commands = [command_for(output, gallery.build) for output in outputs]
    subtitles = _subtitles(task, name, outputs) if "vtt" in files else None
    return _Exhibit(
        name, heading_of(task.output, name, outputs[0]), files, missing, coming, previews, subtitles, commands
    )


def _subtitles(task: Task, name: str, outputs: list[Output]) -> _Subtitles | None:
    vtt, keys = subtitles_of(name, outputs)
    if not vtt or not task.output.part_files.keys() >= keys.keys():
        return None
    files = {own: task.output.part_files[key] for key, own in keys.items()}
    with tempfile.TemporaryDirectory(dir=task.scratch) as scratch:
        task = task._replace(output=replace(vtt, part_files=files), scratch=Path(scratch))
        assembly.write(task, vtt.options)
        return _Subtitles(vtt.options.language, _as_url("text/vtt", task.file.read_bytes()))


def _preview(kind: str, file: Path, files: dict[str, str]) -> _Preview:
    def shrunk() -> bytes:
        with Image.open(file) as opened:
            picture = opened.copy()
        picture.thumbnail((_WIDEST[kind], 2 * _WIDEST[kind]), Image.Resampling.LANCZOS)
        picture.save(webp := io.BytesIO(), "webp", quality=80)
        return webp.getvalue()

    content = cache.kept(f"{short_digest([program_digest(), kind, digest(file)])}.webp", shrunk)
    link = next((files[each] for each in (*_LINKED[kind], *files) if each in files), "")
    return _Preview(kind, _as_url("image/webp", content), *Image.open(io.BytesIO(content)).size, link)


def _as_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
