"""The built-in gallery: every topic at its defaults, as a figure in each format and as a video."""

from fnmatch import fnmatchcase
from pathlib import Path

from duallyflat.diagrams.catalog import entries
from duallyflat.errors import unknown
from duallyflat.pipeline.jobs import FIGURE_FORMATS, FigureJob, VideoJob


def gallery(folder: Path, quality: str, only: str) -> list[FigureJob | VideoJob]:
    """The jobs whose topic or file name matches the pattern `only`."""
    jobs: list[FigureJob | VideoJob] = []
    for topic in entries():
        jobs += [FigureJob(topic, (), folder / f"{topic}.{kind}", width="full") for kind in FIGURE_FORMATS]
        jobs.append(VideoJob(topic, (), folder / f"{topic}.mp4", quality))
    chosen = [job for job in jobs if fnmatchcase(job.topic, only) or fnmatchcase(job.target.name, only)]
    if not chosen:
        raise unknown("topic", only, entries())
    return chosen
