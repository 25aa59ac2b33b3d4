"""Makes one file of a lecture, or of a narrated or subtitled video, from its rendered chapters."""

from collections.abc import Sequence
from importlib import import_module
from itertools import groupby

from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures import narration, subtitles
from duallyflat.pipeline.lectures.chapters import Chapter, copy_without_outline, load
from duallyflat.pipeline.lectures.cuts import cuts_of
from duallyflat.pipeline.lectures.narration import Placed
from duallyflat.pipeline.media import mux
from duallyflat.pipeline.media.mux import ChapterMark
from duallyflat.pipeline.spec.lecture_options import CARD, LectureSpec
from duallyflat.pipeline.spec.outputs import MOVIE_FORMATS
from duallyflat.pipeline.spec.tasks import Task

# Each has a function `write(telling, chapters, target)`, and is loaded only for its own format.
_WRITERS = {"html": "html", "pptx": "pptx", "pdf": "handout", "toml": "script_writing"}


def write(task: Task, telling: LectureSpec) -> None:
    output = task.output
    chapters = [load(told, output.part_files, output.folder) for told in telling.chapters]
    if output.format in _WRITERS:
        import_module(f"{__package__}.{_WRITERS[output.format]}").write(telling, chapters, task.file)
        return
    if output.format in MOVIE_FORMATS and telling.title is None and not telling.is_narrated:
        copy_without_outline(output.part_files[f"{chapters[0].name}.beats"], task.file)
        return
    fps = chapters[0].quality.fps
    placed = narration.place(chapters, telling, output.folder, task.scratch)
    marks = _marks(chapters, placed) if telling.title is not None else []
    if output.format in ("mp4", "mov"):
        cuts = [
            cut
            for each in placed
            for cut in cuts_of(chapters[each.chapter], each.beat, len(each.frames) - len(each.beat.frames))
        ]
        sound = narration.soundtrack(chapters, placed, fps)
        mux.join(cuts, task.file, fps, sound, marks, unicode(telling.title or ""))
        return
    if output.format == "txt":
        timed = [
            subtitles.Cue(float(m.frames.start / fps), float(m.frames.stop / fps), m.title) for m in marks
        ]
        text = subtitles.chapter_list(timed)
    else:
        text = getattr(subtitles, output.format)(cue for each in placed for cue in each.cues)
    task.file.write_text(text, encoding="utf-8")


def _marks(chapters: Sequence[Chapter], placed: Sequence[Placed]) -> list[ChapterMark]:
    """The title card belongs to the first chapter."""
    marks: list[ChapterMark] = []
    for index, beats in groupby(placed, lambda each: each.chapter):
        if chapters[index].name != CARD:
            start = marks[-1].frames.stop if marks else 0
            marks.append(ChapterMark(unicode(chapters[index].title), range(start, [*beats][-1].frames.stop)))
    return marks
