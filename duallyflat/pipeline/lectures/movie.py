"""A lecture or a narrated video as a movie, or as the subtitles or the chapter list that go with it."""

from collections.abc import Sequence
from itertools import groupby

from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures import narration, subtitles
from duallyflat.pipeline.lectures.chapters import Chapter, copy_without_outline
from duallyflat.pipeline.lectures.cuts import cuts_of
from duallyflat.pipeline.lectures.narration import PlacedBeat
from duallyflat.pipeline.media import mux
from duallyflat.pipeline.media.mux import ChapterMark
from duallyflat.pipeline.spec.lecture_options import CARD, LectureSpec
from duallyflat.pipeline.spec.outputs import MOVIE_FORMATS
from duallyflat.pipeline.spec.tasks import Task

_SUBTITLES = {"srt": subtitles.srt, "vtt": subtitles.vtt}


def write(lecture: LectureSpec, chapters: Sequence[Chapter], task: Task) -> None:
    output, fps = task.output, chapters[0].quality.fps
    if output.format in MOVIE_FORMATS and lecture.title is None and not lecture.is_narrated:
        # A single silent movie is the very clip that its subtitles are timed by.
        copy_without_outline(output.part_files[f"{chapters[0].name}.beats"], task.file)
        return
    placed = narration.place(chapters, lecture, output.folder, task.scratch)
    marks = _marks(chapters, placed) if lecture.title is not None else []
    if output.format in _SUBTITLES:
        text = _SUBTITLES[output.format](cue for each in placed for cue in each.cues)
        task.file.write_text(text, encoding="utf-8")
    elif output.format == "txt":
        timed = [subtitles.Cue(float(at.start / fps), float(at.stop / fps), title) for title, at in marks]
        task.file.write_text(subtitles.chapter_list(timed), encoding="utf-8")
    else:
        cuts = [cut for each in placed for cut in cuts_of(chapters[each.chapter], each.beat, each.hold)]
        sound = narration.soundtrack(chapters, placed, fps)
        tags = {"title": lecture.title, "artist": lecture.author, "date": lecture.date}
        mux.join(cuts, task.file, fps, sound, marks, {key: unicode(tag) for key, tag in tags.items() if tag})


def _marks(chapters: Sequence[Chapter], placed: Sequence[PlacedBeat]) -> list[ChapterMark]:
    """The title card belongs to the first chapter."""
    marks: list[ChapterMark] = []
    for index, beats in groupby(placed, lambda each: each.chapter):
        if chapters[index].name != CARD:
            start = marks[-1].frames.stop if marks else 0
            marks.append(ChapterMark(unicode(chapters[index].title), range(start, [*beats][-1].frames.stop)))
    return marks
