"""The parts of a PowerPoint file: its slides, their notes and media, and the archive that holds them."""

import shutil
import uuid
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml.ns import qn

from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.lectures.pptx.elements import NAMESPACES, tag
from duallyflat.pipeline.lectures.steps import plain
from duallyflat.pipeline.spec.lecture_options import LectureSpec

_DATE = datetime(2000, 1, 1)
_P14 = "{http://schemas.microsoft.com/office/powerpoint/2010/main}"
_TYPES = {".mp4": "video/mp4", ".png": CONTENT_TYPE.PNG, ".jpg": CONTENT_TYPE.JPEG}
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


class Package:
    """python-pptx keeps media in memory, and searches all parts to add one. So we name the parts, and those
    for media are empty until the archive is written."""

    def __init__(self, deck: Any) -> None:
        self._deck, self._slides = deck, 0
        self._media: dict[Path, Part] = {}
        self._layouts = {layout.name: layout.part for layout in deck.slide_layouts}

    def new_slide(self) -> Part:
        self._slides += 1
        slide = self._part(f"slides/slide{self._slides}.xml", CONTENT_TYPE.PML_SLIDE)
        self._deck.element.get_or_add_sldIdLst().add_sldId(
            self._deck.part.relate_to(slide, RELATIONSHIP_TYPE.SLIDE)
        )
        return slide

    def embed(self, slide: Part, file: Path, kind: str = RELATIONSHIP_TYPE.IMAGE) -> str:
        """Gives the id by which the slide refers to the file."""
        if file not in self._media:
            self._media[file] = self._part(
                f"media/media{len(self._media) + 1}{file.suffix}", _TYPES[file.suffix]
            )
        return slide.relate_to(self._media[file], kind)

    def fill(
        self, slide: Part, layout: str, shapes: Iterable[str], timing: str, notes: str, *, ruled: bool
    ) -> None:
        """`notes` are paragraphs, and `ruled` is whether it shows the master's line under the title."""
        slide.relate_to(self._layouts[layout], RELATIONSHIP_TYPE.SLIDE_LAYOUT)
        slide.blob = _document("p:sld", shapes, timing, showMasterSp=None if ruled else 0)
        page = self._part(f"notesSlides/notesSlide{self._slides}.xml", CONTENT_TYPE.PML_NOTES_SLIDE)
        page.relate_to(self._deck.part.notes_master_part, RELATIONSHIP_TYPE.NOTES_MASTER)
        page.relate_to(slide, RELATIONSHIP_TYPE.SLIDE)
        slide.relate_to(page, RELATIONSHIP_TYPE.NOTES_SLIDE)
        body = tag("p:txBody", tag("a:bodyPr"), tag("a:lstStyle"), notes or tag("a:p"))
        page.blob = _document("p:notes", [_on_notes(2, "sldImg", ""), _on_notes(3, "body", body)])

    def save(self, lecture: LectureSpec, chapters: Sequence[Chapter], thumbnail: Path, target: Path) -> None:
        facts = self._deck.core_properties
        facts.title, facts.author = (plain(text or "")[:255] for text in (lecture.title, lecture.author))
        facts.language, facts.last_modified_by, facts.comments = lecture.language, "", ""
        facts.created = facts.modified = _DATE
        _list_notes_master(self._deck)
        _add_sections(self._deck, chapters)
        self._deck.part.package.save(str(draft := target.with_name("placeholders.pptx")))
        media = {str(part.partname): file for file, part in self._media.items()}
        _repack(draft, media | {"/docProps/thumbnail.jpeg": thumbnail}, target)

    def _part(self, name: str, content_type: str) -> Part:
        return Part(PackURI(f"/ppt/{name}"), content_type, self._deck.part.package)


def _document(root: str, shapes: Iterable[str], timing: str = "", **attributes: object) -> bytes:
    group = tag("p:nvGrpSpPr", tag("p:cNvPr", id=1, name=""), tag("p:cNvGrpSpPr"), tag("p:nvPr"))
    content = tag("p:cSld", tag("p:spTree", group, tag("p:grpSpPr"), *shapes))
    colours = tag("p:clrMapOvr", tag("a:masterClrMapping"))
    return (_DECLARATION + tag(root, content, colours, timing, **NAMESPACES, **attributes)).encode()


def _on_notes(number: int, kind: str, body: str) -> str:
    """The notes master has its picture of the slide at index 2, and its text at 3."""
    names = tag("p:cNvPr", id=number, name=f"Placeholder {number}"), tag("p:cNvSpPr")
    place = tag("p:nvPr", tag("p:ph", type=kind, idx=number))
    return tag("p:sp", tag("p:nvSpPr", *names, place), tag("p:spPr"), body)


def _list_notes_master(deck: Any) -> None:
    """PowerPoint lists the notes master in the presentation, and python-pptx leaves it out."""
    link = deck.part.relate_to(deck.part.notes_master_part, RELATIONSHIP_TYPE.NOTES_MASTER)
    masters = deck.element.makeelement(qn("p:notesMasterIdLst"))
    _add(masters, qn("p:notesMasterId"), {qn("r:id"): link})
    deck.element.sldIdLst.addprevious(masters)


def _add_sections(deck: Any, chapters: Sequence[Chapter]) -> None:
    extensions = deck.element.find(qn("p:extLst"))
    if extensions is None:
        extensions = _add(deck.element, qn("p:extLst"), {})
    extension = _add(extensions, qn("p:ext"), {"uri": "{521415D9-36F7-43E2-AB2F-B90AF26B5E84}"})
    extensions.insert(0, extension)
    sections = extension.makeelement(f"{_P14}sectionLst", nsmap={"p14": _P14.strip("{}")})
    extension.append(sections)
    slides = iter(deck.element.sldIdLst)
    for number, chapter in enumerate(chapters, 1):
        identity = f"{{{uuid.UUID(int=number, version=4)}}}".upper()
        section = _add(sections, f"{_P14}section", {"name": plain(chapter.title), "id": identity})
        members = _add(section, f"{_P14}sldIdLst", {})
        for slide in islice(slides, len(chapter.slides or chapter.beats)):
            _add(members, f"{_P14}sldId", {"id": slide.get("id")})


def _add(parent: Any, tag: str, attributes: Mapping[str, str]) -> Any:
    parent.append(child := parent.makeelement(tag, attributes))
    return child


def _repack(draft: Path, media: Mapping[str, Path], target: Path) -> None:
    """Copies the package with the real media, and with no date that could differ between builds."""
    with ZipFile(draft) as source, ZipFile(target, "w") as package:
        for name in source.namelist():
            entry, file = ZipInfo(name, _DATE.timetuple()[:6]), media.get(f"/{name}")
            entry.compress_type = ZIP_STORED if file else ZIP_DEFLATED
            entry.file_size = file.stat().st_size if file else 0  # tells whether it needs ZIP64
            with file.open("rb") if file else source.open(name) as content, package.open(entry, "w") as copy:
                shutil.copyfileobj(content, copy)
