"""A lecture as a PowerPoint file: a slide for each beat, whose clip plays as the slide comes up."""

import io
import shutil
import uuid
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from PIL import Image
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from duallyflat.pipeline import templates
from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.lectures.steps import Step, palette, plain, steps
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.video_options import Quality

_WIDTH, _SHORTEST, _LONGEST = 12_192_000, 914_400, 51_206_400  # a slide's usual width, and its limits, in EMU
_TITLE_ONLY = 5  # among python-pptx's layouts
_DATE = datetime(2000, 1, 1)
_P14 = "{http://schemas.microsoft.com/office/powerpoint/2010/main}"


def write(lecture: LectureSpec, chapters: Sequence[Chapter], target: Path) -> None:
    """python-pptx keeps media in memory, so it is given placeholders, and the files are swapped in after."""
    deck, scratch = _blank(lecture, chapters[0].quality), target.parent
    background = RGBColor.from_string(palette(lecture)["background"][1:])  # type: ignore[no-untyped-call]
    media = {"/docProps/thumbnail.jpeg": scratch / "thumbnail.jpeg"}
    for index, step in enumerate(steps(chapters)):
        clip, poster = _add_slide(deck, step, index, background)
        media[clip] = step.write_clip(scratch / f"clip-{index}.mp4")
        media[poster] = scratch / f"poster-{index}.png"
        step.poster.save(media[poster], compress_level=3)
        if index == 0:
            step.poster.thumbnail((256, 256))
            step.poster.save(media["/docProps/thumbnail.jpeg"])
    _list_notes_master(deck)
    _add_sections(deck, chapters)
    draft = scratch / "placeholders.pptx"
    deck.save(str(draft))
    _repack(draft, media, target)


def _blank(lecture: LectureSpec, quality: Quality) -> Any:
    deck: Any = Presentation()
    sides = quality[:2]
    scale = max(_WIDTH / max(sides), _SHORTEST / min(sides))
    width, height = (min(round(side * scale), _LONGEST) for side in sides)
    across, down = width / deck.slide_width, height / deck.slide_height
    for page in (deck.slide_master, *deck.slide_layouts):
        for box in page.element.xpath(".//p:sp//a:xfrm"):
            box.x, box.cx = round(box.x * across), round(box.cx * across)
            box.y, box.cy = round(box.y * down), round(box.cy * down)
    deck.slide_width, deck.slide_height = width, height
    del deck.element.sldSz.attrib["type"]  # it says 4:3
    facts = deck.core_properties
    facts.title, facts.author = (plain(text or "")[:255] for text in (lecture.title, lecture.author))
    facts.last_modified_by = facts.comments = ""
    facts.created = facts.modified = _DATE
    return deck


def _add_slide(deck: Any, step: Step, index: int, background: RGBColor) -> tuple[str, str]:
    """Gives the names of the slide's clip and poster in the package."""
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])
    slide.background.fill.solid()
    slide.background.fill.fore_color.rgb = background
    # The clip covers the title, which is for the outline and for screen readers.
    title = f"{step.chapter} ({step.place}/{step.out_of})" if step.out_of > 1 else step.chapter
    slide.shapes.title.text = title
    slide.notes_slide.notes_text_frame.text = "\n\n".join(filter(None, (step.caption, step.speech)))

    # Placeholders that were alike would be stored as one.
    clip, poster = io.BytesIO(str(index).encode()), io.BytesIO()
    Image.frombytes("L", (4, 1), index.to_bytes(4)).save(poster, "PNG")
    movie = slide.shapes.add_movie(clip, 0, 0, deck.slide_width, deck.slide_height, poster, "video/mp4")
    movie.element.nvPicPr.cNvPr.set("descr", step.caption or title)
    timing = templates.load("slide-timing.xml").render(
        shape=movie.shape_id, milliseconds=round(1000 * step.seconds)
    )
    slide.element.replace(slide.element.find(qn("p:timing")), parse_xml(timing))
    clip_part, poster_part = map(
        slide.part.part_related_by, (RELATIONSHIP_TYPE.MEDIA, RELATIONSHIP_TYPE.IMAGE)
    )
    return clip_part.partname, poster_part.partname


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
        for slide in islice(slides, len(chapter.beats)):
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
