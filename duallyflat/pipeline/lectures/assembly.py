"""Makes one file of a lecture, or of a narrated or subtitled video, from its rendered chapters."""

from duallyflat.pipeline.lectures.chapters import load
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.tasks import Task


def write(task: Task, lecture: LectureSpec) -> None:
    """Only the format's own writer is imported, since an output depends on every module that is loaded."""
    output = task.output
    chapters = [load(spec, output.part_files, output.folder) for spec in lecture.chapters]
    match output.format:
        case "html":
            from duallyflat.pipeline.lectures import html

            html.write(lecture, chapters, task.file)
        case "pptx":
            from duallyflat.pipeline.lectures import pptx

            pptx.write(lecture, chapters, task.file)
        case "pdf":
            from duallyflat.pipeline.lectures import handout

            handout.write(lecture, chapters, task.file)
        case "toml":
            from duallyflat.pipeline.lectures import script_writing

            script_writing.write(lecture, chapters, task.file)
        case _:
            from duallyflat.pipeline.lectures import movie

            movie.write(lecture, chapters, task)
