"""Writes a part of a chapter of slides: its outline, its pages, its cutouts or its clip. None needs Manim."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile, ZipInfo

from duallyflat.errors import BadInput, blame
from duallyflat.layout.plain import spoken
from duallyflat.pipeline.lectures.chapters import TimedBeat, as_json
from duallyflat.pipeline.markdown.spans import as_markup, from_markup
from duallyflat.pipeline.spec.outputs import SlidesOutput
from duallyflat.pipeline.spec.slides import Slide, SlideOptions, Text, walk
from duallyflat.pipeline.spec.tasks import Task
from duallyflat.pipeline.spec.video_options import Quality, Wording
from duallyflat.pipeline.typesetting.slides import Pages

# In seconds. Letters are read at about three words a second, and the symbols of a formula more slowly.
_GLANCE, _SHORTEST, _PICTURE, _LETTER, _SYMBOL = 1, 2, 4, 1 / 18, 1 / 6


def write(task: Task, output: SlidesOutput) -> None:
    options = _reworded(output.options)
    quality, blocks = Quality(*options.size, options.fps), walk(b for s in options.slides for b in s.blocks)
    files = {each.name: output.folder / each.name for each in blocks if each.kind == "image"}
    pages = Pages(options, files | output.part_files, output.source.name, task.scratch / "typst")
    if output.format == "pdf":
        task.file.write_bytes(pages.pdf())
    elif output.format == "cutouts":
        _write_cutouts(pages, task)
    elif output.format == "mp4":
        _write_clip(pages.pngs(), quality, task)
    else:
        beats = [*_beats(options)]
        task.file.write_text(
            as_json(options.title, options.message, len(beats), beats, quality, pages.measured())
        )


def _reworded(options: SlideOptions) -> SlideOptions:
    """In a script, the caption of any of a slide's steps is its title."""
    title, message, captions = options.wording or Wording()
    slides = [*options.slides]
    places = [index for index, slide in enumerate(slides) for _ in slide.notes]
    for beat, caption in captions:
        if beat > len(places):
            raise BadInput(f"there is a caption for beat {beat}, but the slides have {len(places)} steps")
        with blame(f"beat {beat}"):
            slides[places[beat - 1]] = slides[places[beat - 1]]._replace(title=from_markup(caption))
    message = options.message if message is None else message
    return replace(options, slides=tuple(slides), title=title or options.title, message=message)


def _beats(options: SlideOptions) -> Iterator[TimedBeat]:
    """A step is one frame of the clip, which a movie holds."""
    steps = ((slide, step, notes) for slide in options.slides for step, notes in enumerate(slide.notes, 1))
    for index, (slide, step, notes) in enumerate(steps):
        caption = as_markup(slide.title)
        yield TimedBeat(
            index + 1,
            range(index, index + 1),
            caption,
            spoken(notes, options.language),
            template=caption,
            notes=notes,
            reading=_reading(slide, step),
        )


def _reading(slide: Slide, step: int) -> float:
    """The seconds that it takes to read what is new at this step."""

    def of_text(text: Text) -> float:
        symbols = (
            part for span in text if span.mathml for part in ElementTree.fromstring(span.mathml).itertext()
        )
        return _LETTER * sum(len(span.text) for span in text if not span.mathml) + _SYMBOL * len(
            "".join(symbols)
        )

    new = (block for block in walk(slide.blocks) if block.step <= step <= block.step + block.pauses)
    seconds = sum(
        of_text(block.text) / (1 + block.pauses) + _PICTURE * (block.kind in ("image", "figure"))
        for block in new
    )
    return round(max(_SHORTEST, _GLANCE + seconds + (step == 1) * of_text(slide.title)), 2)


def _write_cutouts(pages: Pages, task: Task) -> None:
    """An archive of images. Its index has the name and the backing of each, by `cutout_key`."""
    index = {}
    with ZipFile(task.file, "w") as archive:
        for number, (key, content, suffix, backing) in enumerate(pages.cutouts()):
            archive.writestr(ZipInfo(name := f"{number}{suffix}"), content)
            index[key] = name, backing
        archive.writestr(ZipInfo("index.json"), json.dumps(index))


def _write_clip(pngs: list[bytes], quality: Quality, task: Task) -> None:
    """Each page is a key frame, so that a lecture can cut the clip there."""
    import numpy as np
    from PIL import Image

    from duallyflat.pipeline.media import mux
    from duallyflat.pipeline.media.encoders import segment

    cuts = [mux.Cut(task.file.with_stem(f"step-{index}")) for index in range(len(pngs))]
    for png, cut in zip(pngs, cuts, strict=True):
        with segment(cut.path, quality) as append:
            append(np.asarray(Image.open(io.BytesIO(png)).convert("RGBA")), 1, None)
    mux.join(cuts, task.file, quality.fps)
