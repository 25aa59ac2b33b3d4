"""Writes the gallery's HTML. Previews are inside it, and every other file is a relative link."""

import base64
import io
import shlex
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from duallyflat.diagrams.core.catalog import MESSAGES, subjects
from duallyflat.diagrams.core.notation.substitution import notated
from duallyflat.layout.plain import unicode
from duallyflat.pipeline import templates
from duallyflat.pipeline.config.exhibits import is_lecture, part_key
from duallyflat.pipeline.gallery.commands import command_for
from duallyflat.pipeline.lectures.chapters import Chapter, load
from duallyflat.pipeline.spec.lecture_options import ChapterSpec
from duallyflat.pipeline.spec.outputs import Gallery, Output

_WIDEST = {"figure": 1400, "poster": 960}  # pixels
# The formats that a preview links to, in order of preference.
_LINKED = {"figure": ("svg", "pdf", "png"), "poster": ("gif", "mov", "png", "html", "svg", "pdf")}


class _Preview(NamedTuple):
    kind: str  # "poster" or "figure"
    data: str  # the picture, as a URL
    width: int
    height: int
    link: str  # the name of the file that it stands for


class _Exhibit(NamedTuple):
    """An asset or a lecture. Its words are plain text."""

    name: str
    title: str
    message: str
    chapters: list[str]  # a lecture's titles
    files: dict[str, str]  # names, by format
    previews: list[_Preview]
    commands: list[str]


def write(page: Output, gallery: Gallery, target: Path) -> None:
    exhibits = [_exhibit(page, gallery, name, outputs) for name, outputs in gallery.exhibits.items()]
    sections = (
        _by_subject(exhibits)
        if gallery.is_built_in
        else {"": sorted(exhibits, key=lambda each: not each.chapters)}
    )
    html = templates.load("gallery.html").render(
        title=unicode(gallery.title), sections=sections, build=shlex.join(["duallyflat", *gallery.build])
    )
    target.write_text(html, encoding="utf-8")


def _by_subject(exhibits: list[_Exhibit]) -> dict[str, list[_Exhibit]]:
    named = {each.name: each for each in exhibits}
    return {
        subject: [named[name] for name in topics if name in named] for subject, topics in subjects().items()
    }


def _exhibit(page: Output, gallery: Gallery, name: str, outputs: list[Output]) -> _Exhibit:
    title, message, chapters = _headings(page, name, outputs[0])
    files = {output.format: output.name for output in outputs}
    previews = [
        _preview(kind, picture, files)
        for kind in ("poster", "figure")
        if (picture := page.part_files.get(part_key(name, kind)))
    ]
    if chapters:
        commands = [shlex.join(["duallyflat", *gallery.build, "--only", name])]
    else:
        commands = [command_for(output, gallery.build) for output in outputs]
    return _Exhibit(name, title, message, chapters, files, previews, commands)


def _headings(page: Output, name: str, first: Output) -> tuple[str, str, list[str]]:
    """The title, the message and any chapters' titles, of the exhibit whose first output this is."""
    if is_lecture(first):
        card, *rest = (_chapter(page, part_key(name, "beats", each.name)) for each in first.options.chapters)
        return unicode(card.title), unicode(card.message), [unicode(each.title) for each in rest]
    if part_key(name, "beats") in page.parts:
        scene = _chapter(page, part_key(name, "beats"))
        return unicode(scene.title), unicode(scene.message), []
    if first.source.kind == "topic" and not first.source.file:
        return name, unicode(notated(MESSAGES[first.source.name], first.edits.notation)), []
    if (key := part_key(name, "figure")) in page.parts:
        with Image.open(page.part_files[key]) as picture:
            label = picture.info["Title"]  # or with no label, the name of the file
        return name, "" if label == page.parts[key].asset else label, []
    return name, "", []


def _chapter(page: Output, key: str) -> Chapter:
    return load(ChapterSpec(key.removesuffix(".beats")), {key: page.part_files[key]}, page.folder)


def _preview(kind: str, file: Path, files: dict[str, str]) -> _Preview:
    with Image.open(file) as opened:
        picture = opened.copy()
    picture.thumbnail((_WIDEST[kind], 2 * _WIDEST[kind]), Image.Resampling.LANCZOS)
    picture.save(webp := io.BytesIO(), "webp", quality=80)
    data = f"data:image/webp;base64,{base64.b64encode(webp.getvalue()).decode()}"
    link = next(files[each] for each in (*_LINKED[kind], *files) if each in files)
    return _Preview(kind, data, *picture.size, link)
