"""Makes one file of a lecture, or of a narrated or subtitled video, from its rendered chapters."""

from importlib import import_module

from duallyflat.pipeline.lectures.chapters import load
from duallyflat.pipeline.spec.lecture_options import SPEECH, LectureSpec
from duallyflat.pipeline.spec.tasks import Task

# Modules, by format.
_WRITERS = {
    "html": "html",
    "pptx": "pptx",
    "pdf": "handout",
    "slides": "pages",
    "toml": "script_writing",
}


def write(task: Task, lecture: LectureSpec) -> None:
    """Only the format's own writer is imported, since an output depends on every module that is loaded."""
    output = task.output
    chapters = [load(spec, output.part_files, output.folder) for spec in lecture.chapters]
    if output.format in _WRITERS:
        import_module(f"{__package__}.{_WRITERS[output.format]}").write(lecture, chapters, task.file)
    elif output.format == SPEECH:
        from duallyflat.pipeline.lectures import speaking

        speaking.write(lecture, chapters, task)
    else:
        from duallyflat.pipeline.lectures import movie

        movie.write(lecture, chapters, task)
