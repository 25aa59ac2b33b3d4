"""Settles which clip a chapter needs, once its outline and its speech are known."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from duallyflat.pipeline.config.entries import as_part
from duallyflat.pipeline.lectures.chapters import has_frames, narrations
from duallyflat.pipeline.spec.lecture_options import SPEECH
from duallyflat.pipeline.spec.outputs import Output


def settled(clip: Output, files: Mapping[str, Path]) -> Output:
    """`files` are those of the clip's parts.

    The result has none. Of the speech it holds only the lengths of shots, so a cluster needs no voice.
    """
    key = next(key for key in clip.parts if key != SPEECH)
    if has_frames(files[key]):  # a plain scene has been run, and cannot be retimed
        return clip.parts[key]
    spoken = narrations(files[SPEECH], key.removesuffix(".beats")) if SPEECH in files else {}
    durations = tuple((number, tuple(each.durations)) for number, each in spoken.items() if each.durations)
    options = replace(clip.options, durations=durations, outlined=False, rests=False)
    return as_part(clip.asset.rpartition("-")[0], replace(clip, options=options, parts={}))
