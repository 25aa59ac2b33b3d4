"""A lecture as a PowerPoint file. The user's slides are editable, and any other beat is a clip."""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path
from zipfile import ZipFile

from PIL import Image
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.package import Part

from duallyflat.pipeline import templates
from duallyflat.pipeline.lectures.chapters import Chapter
from duallyflat.pipeline.lectures.pptx import theme
from duallyflat.pipeline.lectures.pptx.elements import SCHEME, tag
from duallyflat.pipeline.lectures.pptx.package import Package
from duallyflat.pipeline.lectures.pptx.shapes import Picture, Shapes
from duallyflat.pipeline.lectures.pptx.text import Runs
from duallyflat.pipeline.lectures.steps import Step, palette, steps
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.slides import CUTOUT_EM, Block, Span, cutout_key


def write(lecture: LectureSpec, chapters: Sequence[Chapter], target: Path) -> None:
    writer = _Writer(lecture, chapters[0], target.parent)
    clips = steps([chapter for chapter in chapters if not chapter.slides])
    for number, chapter in enumerate(chapters):
        if chapter.slides:
            writer.add_slides(chapter, target.with_name(f"cutouts-{number}"))
        else:
            for step in islice(clips, len(chapter.beats)):
                writer.add_clip(step)
    writer.package.save(lecture, chapters, writer.thumbnail, target)


class _Writer:
    def __init__(self, lecture: LectureSpec, card: Chapter, scratch: Path) -> None:
        colours = palette(lecture)
        self._deck, self._page = theme.blank(lecture, colours, card.quality[:2])
        self._lecture, self._scratch, self._roles = lecture, scratch, colours | SCHEME
        self._clip, self._plays, self._clicks = (
            templates.load(f"slide-{name}.xml") for name in ("clip", "timing", "clicks")
        )
        self.package, self.thumbnail = Package(self._deck), scratch / "thumbnail.jpeg"
        self._clips = 0

    def add_clip(self, step: Step) -> None:
        """It plays as the slide comes up, and covers the title, which is for the outline."""
        slide, self._clips = self.package.new_slide(), self._clips + 1
        clip = step.write_clip(self._scratch / f"clip-{self._clips}.mp4")
        (poster := clip.with_suffix(".png")).write_bytes(step.poster_as("PNG", compress_level=3))
        if self._clips == 1:
            with Image.open(poster) as picture:
                picture.thumbnail((256, 256))
                picture.save(self.thumbnail)
        title = f"{step.chapter} ({step.place}/{step.out_of})" if step.out_of > 1 else step.chapter
        shapes = self._clip.render(
            title=self._paragraphs(slide, [title]),
            description=step.caption or title,
            media=self.package.embed(slide, clip, RELATIONSHIP_TYPE.MEDIA),
            video=self.package.embed(slide, clip, RELATIONSHIP_TYPE.VIDEO),
            poster=self.package.embed(slide, poster),
            width=self._deck.slide_width,
            height=self._deck.slide_height,
        )
        timing = self._plays.render(shape=3, milliseconds=round(1000 * step.seconds))
        said = (
            [step.caption, "", step.speech] if step.caption and step.speech else [step.caption + step.speech]
        )
        self.package.fill(slide, "Title Only", [shapes], timing, self._paragraphs(slide, said), ruled=False)

    def add_slides(self, chapter: Chapter, folder: Path) -> None:
        assert chapter.cutouts
        with ZipFile(chapter.cutouts) as archive:
            archive.extractall(folder)
        index, beats = json.loads((folder / "index.json").read_bytes()), iter(chapter.beats)

        def picture(slide: Part, block: Block, row: int) -> Picture:
            name, backing = index[cutout_key(block, row)]
            with Image.open(folder / name) as image:
                width, height = (side / CUTOUT_EM for side in image.size)
            return Picture(self.package.embed(slide, folder / name), width, height, backing)

        for own in chapter.slides:
            slide = self.package.new_slide()
            shapes = Shapes(own, self._page, self._runs(slide), partial(picture, slide), self._lecture.phrase)
            clicks = [effects for step, effects in sorted(shapes.clicks.items()) if step > 1]
            whole = [
                each.shape
                for click in clicks
                for each in click
                if each.paragraph is None and not each.is_frame
            ]
            timing = self._clicks.render(clicks=clicks, whole=whole, id=count(1).__next__) if clicks else ""
            notes = self._paragraphs(
                slide, [beat.speech for beat in islice(beats, len(own.notes)) if beat.speech]
            )
            self.package.fill(slide, shapes.layout, shapes.xml, timing, notes, ruled=shapes.has_usual_rule)

    def _runs(self, slide: Part) -> Runs:
        link = partial(slide.relate_to, reltype=RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        return Runs(self._lecture.language, self._roles, link)

    def _paragraphs(self, slide: Part, lines: Iterable[str]) -> str:
        return "".join(tag("a:p", self._runs(slide).of((Span(line),))) for line in lines)
