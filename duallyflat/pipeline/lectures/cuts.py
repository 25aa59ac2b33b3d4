"""The stretches of a chapter's clip that show a beat."""

from duallyflat.pipeline.lectures.chapters import Chapter, TimedBeat
from duallyflat.pipeline.media.mux import Cut


def cuts_of(chapter: Chapter, beat: TimedBeat, hold: int) -> list[Cut]:
    """The beat, and then `hold` frames of the picture that it ends on."""
    assert chapter.clip
    if hold and beat.rest is not None:
        return [Cut(chapter.clip, beat.frames), Cut(chapter.clip, range(beat.rest, beat.rest + 1), hold - 1)]
    return [Cut(chapter.clip, beat.frames, hold)]
