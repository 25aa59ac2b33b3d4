"""Writes the gallery's HTML. Previews are inside it, and every other file is a relative link."""

import base64
import io
import shlex
from collections.abc import Iterator
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple
from urllib.parse import quote

from PIL import Image

from duallyflat.diagrams.core.catalog import entry, topic_class
from duallyflat.layout.plain import unicode
from duallyflat.pipeline import templates
from duallyflat.pipeline.config.exhibits import is_lecture, part_key
from duallyflat.pipeline.gallery.commands import command_for
from duallyflat.pipeline.lectures.chapters import Chapter, load
from duallyflat.pipeline.spec.lecture_options import CARD, ChapterSpec, LectureSpec
from duallyflat.pipeline.spec.outputs import Gallery, Output

_WIDEST = {"figure": 1400, "poster": 960}  # pixels
_LECTURE_FILES = {"mp4": "Video", "html": "Deck", "pptx": "Slides", "pdf": "Handout", "txt": "Chapters"}


class _Exhibit(NamedTuple):
    """An asset or a lecture."""

    name: str
    title: str
    message: str
    files: dict[str, Output]  # by format
    chapters: tuple[str, ...] = ()  # a lecture's titles


def write(page: Output, gallery: Gallery, target: Path) -> None:
    exhibits = [_exhibit(page, name, files) for name, files in gallery.exhibits.items()]
    if gallery.is_built_in:
        exhibits.sort(key=lambda each: entry(each.name).order)
    exhibits.sort(key=lambda each: not each.chapters)
    html = Template(templates.read("gallery.html")).substitute(
        title=escape(unicode(gallery.title)),
        contents="\n".join(f'<li><a href="#{_url(e.name)}">{escape(e.title)}</a></li>' for e in exhibits),
        exhibits="\n".join(line for each in exhibits for line in _article(page, gallery, each)),
        build=escape(shlex.join(["duallyflat", *gallery.build])),
    )
    target.write_text(html, encoding="utf-8")


def _exhibit(page: Output, name: str, outputs: list[Output]) -> _Exhibit:
    files, first = {output.format: output for output in outputs}, outputs[0]
    if is_lecture(first):
        assert isinstance(first.settings, LectureSpec)
        card = _chapter(page, part_key(name, "beats", CARD))
        told = [_chapter(page, part_key(name, "beats", each.name)) for each in first.settings.chapters[1:]]
        titles = tuple(unicode(each.title) for each in told)
        return _Exhibit(name, unicode(card.title), unicode(card.message), files, titles)
    if part_key(name, "beats") in page.parts:
        scene = _chapter(page, part_key(name, "beats"))
        return _Exhibit(name, unicode(scene.title), unicode(scene.message), files)
    if first.source.kind == "topic":
        topic_class(first.source.name)  # loaded, so that the page depends on the module with its message
        return _Exhibit(name, name, entry(first.source.name).message, files)
    if first.source.kind == "figure":
        key = part_key(name, "figure")
        with Image.open(page.part_files[key]) as picture:
            label = picture.info["Title"]  # or with no label, the name of the file
        return _Exhibit(name, name, label * (label != page.parts[key].asset), files)
    return _Exhibit(name, name, "", files)


def _chapter(page: Output, key: str) -> Chapter:
    return load(ChapterSpec(key.removesuffix(".beats")), {key: page.part_files[key]}, page.folder)


def _article(page: Output, gallery: Gallery, exhibit: _Exhibit) -> Iterator[str]:
    yield f'<article id="{escape(exhibit.name)}">'
    yield f'<h2 dir="auto">{escape(exhibit.title)}</h2>'
    if exhibit.message:
        yield f'<p class="message" dir="auto">{escape(exhibit.message)}</p>'
    yield '<div class="pictures">'
    for kind in ("poster", "figure"):
        if file := page.part_files.get(part_key(exhibit.name, kind)):
            yield _picture(exhibit, kind, file)
    if exhibit.chapters:
        yield f"<ol>{''.join(f'<li>{escape(title)}</li>' for title in exhibit.chapters)}</ol>"
    yield '</div>\n<ul class="files">'
    for kind, output in exhibit.files.items():
        name = _LECTURE_FILES.get(kind) if exhibit.chapters else None
        label = f"{name} <small>{kind.upper()}</small>" if name else kind.upper()
        yield f'<li><a href="{_url(output.name)}"{" download" * (kind != "html")}>{label}</a></li>'
    commands = (
        [shlex.join(["duallyflat", *gallery.build, "--only", exhibit.name])]
        if exhibit.chapters
        else [command_for(output, gallery.build) for output in exhibit.files.values()]
    )
    yield f"</ul>\n<details><summary>The command{'s' * (len(commands) > 1)}</summary>"
    yield from (f"<code>{escape(command)}</code>" for command in commands)
    yield "</details>\n</article>"


def _picture(exhibit: _Exhibit, kind: str, file: Path) -> str:
    """A player, or else a picture that leads to the file which it stands for."""
    with Image.open(file) as opened:
        picture = opened.copy()
    picture.thumbnail((_WIDEST[kind], 2 * _WIDEST[kind]), Image.Resampling.LANCZOS)
    picture.save(webp := io.BytesIO(), "webp", quality=80)
    data = f"data:image/webp;base64,{base64.b64encode(webp.getvalue()).decode()}"
    size, (width, height) = f'width="{picture.width}" height="{picture.height}"', picture.size
    files = {key: _url(output.name) for key, output in exhibit.files.items()}
    if kind == "poster" and (movie := files.get("mp4") or files.get("webm")):
        track = f'<track kind="subtitles" label="Subtitles" src="{files["vtt"]}">' if "vtt" in files else ""
        return (
            f'<video src="{movie}" controls playsinline preload="none" aria-label="{escape(exhibit.title)}"'
            f' style="aspect-ratio: {width}/{height}" poster="{data}">{track}</video>'
        )
    preferred = ("svg", "pdf", "png") if kind == "figure" else ("gif", "mov", "png", "html", "pdf")
    link = next(filter(None, map(files.get, preferred)), next(iter(files.values())))
    image = f'<img alt="{escape(exhibit.message or exhibit.title)}" {size} src="{data}">'
    return f'<a class="{kind}" href="{link}">{image}</a>'


def _url(name: str) -> str:
    return quote(name, safe="")
