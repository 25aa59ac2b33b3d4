"""A lecture or a narrated video as a movie, or as the subtitles or the chapter list that go with it."""

import sys
from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from duallyflat.layout.plain import unicode
from duallyflat.pipeline.lectures import narration, subtitles
from duallyflat.pipeline.lectures.chapters import Chapter, copy_without_outline
from duallyflat.pipeline.lectures.cuts import cuts_of
from duallyflat.pipeline.lectures.narration import PlacedBeat
from duallyflat.pipeline.media import audio, mux
from duallyflat.pipeline.media.mux import ChapterMark
from duallyflat.pipeline.spec.lecture_options import CARD, SPEECH, LectureSpec
from duallyflat.pipeline.spec.tasks import Task

_SUBTITLES = {"srt": subtitles.srt, "vtt": subtitles.vtt}


def write(lecture: LectureSpec, chapters: Sequence[Chapter], task: Task) -> None:
    output, fps = task.output, chapters[0].quality.fps
    placed = narration.place(chapters, lecture)
    cues = [cue for each in placed for cue in each.cues]
    marks = _marks(chapters, placed) if lecture.title is not None else []
    if output.format in _SUBTITLES:
        task.file.write_text(_SUBTITLES[output.format](cues, lecture.language), encoding="utf-8")
        return
    if output.format == "txt":
        task.file.write_text(_for_youtube(marks, fps, output.name), encoding="utf-8")
        return
    if lecture.title is not None or lecture.is_narrated:
        cuts = [cut for each in placed for cut in cuts_of(chapters[each.chapter], each.beat, each.hold)]
        sound = narration.soundtrack(chapters, placed, fps, output.part_files.get(SPEECH))
    elif output.format == "mp4" and (clip := chapters[0].clip):
        # A single video with no narration is the very clip that its subtitles are timed by.
        cuts, sound = [mux.Cut(clip)], iter([audio.read(clip, "stereo")] if audio.has_sound(clip) else [])
    else:
        copy_without_outline(output.part_files[f"{chapters[0].name}.beats"], task.file)
        return
    named = {"title": lecture.title, "artist": lecture.author, "date": lecture.date}
    tags = {key: unicode(text) for key, text in named.items() if text}
    track = list(subtitles.fitted(cues, lecture.language))
    mux.join(cuts, task.file, fps, sound, marks, tags, track, lecture.language)


def _for_youtube(marks: Sequence[ChapterMark], fps: Fraction, name: str) -> str:
    """A remark goes to stderr, so that the list can be pasted as it is."""
    timed = [subtitles.Cue(float(at.start / fps), float(at.stop / fps), title) for title, at in marks]
    listed = subtitles.chapter_list(timed)
    if (count := listed.count("\n")) < subtitles.FEWEST_CHAPTERS:
        print(
            f"{name}: YouTube will show no chapters, as it needs {subtitles.FEWEST_CHAPTERS}"
            f" of at least {subtitles.SHORTEST_CHAPTER} seconds, and this list has {count}",
            file=sys.stderr,
        )
    return listed


def _marks(chapters: Sequence[Chapter], placed: Sequence[PlacedBeat]) -> list[ChapterMark]:
    """The title card belongs to the first chapter."""
    marks: list[ChapterMark] = []
    for index, beats in groupby(placed, lambda each: each.chapter):
        if chapters[index].name != CARD:
            start = marks[-1].frames.stop if marks else 0
            marks.append(ChapterMark(unicode(chapters[index].title), range(start, [*beats][-1].frames.stop)))
    return marks
