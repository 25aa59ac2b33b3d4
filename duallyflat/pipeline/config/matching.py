"""Matches scripts and recordings with the chapters that name them, so that none goes unused in silence."""

import sys
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from duallyflat.diagrams.core.catalog import topic_names
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.pipeline.config.recordings import Recordings
from duallyflat.pipeline.config.scripts import NO_WORDS, Script, key_of
from duallyflat.pipeline.config.settings import Settings
from duallyflat.pipeline.spec.outputs import MOVIE_FORMATS, PAPER_FORMATS, SUBTITLE_FORMATS

Words = Script | Recordings

# The formats that each key can change. A webm cannot be narrated, which has an error of its own.
_FORMATS = {
    "script": (*MOVIE_FORMATS, *SUBTITLE_FORMATS),
    "recordings": ("mp4", "mov", "webm", *SUBTITLE_FORMATS, "txt"),
}


class Use(NamedTuple):
    """An asset, or a chapter as one lecture has it. The defaults count as one with no name."""

    name: str
    settings: Settings
    lecture_formats: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        """Its own, and then that of its topic or scene."""
        sources = (source.name for source in (self.settings.topic, self.settings.scene) if source)
        return [key_of(name) for name in (self.name, *sources)]

    def words(self, key: str) -> Words | Literal[False] | None:
        return self.settings.script if key == "script" else self.settings.recordings

    def takes(self, key: str) -> bool:
        """Whether a script, or recordings, would change any of its files."""
        formats = self.lecture_formats or self.settings.asset_formats
        if key == "script" and (self.lecture_formats or self.settings.still_formats):
            return True
        return any(format in _FORMATS[key] for format in formats)

    def prints(self, key: str) -> bool:
        """Whether it has a figure, and a script with phrases for that."""
        return _has_phrases(self.words(key)) and not {*self.settings.asset_formats}.isdisjoint(PAPER_FORMATS)


def _has_phrases(words: object) -> bool:
    return isinstance(words, Script) and any(
        [words.phrases, *(own.phrases for own in words.chapters.values())]
    )


def match_in_manifest(uses: Sequence[Use]) -> None:
    """Puts each chapter's words under its own name, in its settings, and accounts for the rest."""
    for key in _FORMATS:
        by_path: dict[Path, tuple[Words, list[Use]]] = {}
        for use in uses:
            if words := use.words(key):
                by_path.setdefault(words.path.resolve(), (words, []))[1].append(use)
        matched = [(words, sharers, _match(key, words, sharers)) for words, sharers in by_path.values()]
        for words, sharers, unused in matched:
            any_used = len(unused) < len(words.chapters) or _has_phrases(words)
            for name in unused:
                with blame(_place_of(name, words)):
                    _check_unused(name, key, words, sharers, uses, any_used=any_used)


def match_in_command(use: Use) -> None:
    """One command makes one chapter, and the rest of what it is given may belong to a manifest."""
    for key in _FORMATS:
        if not (words := use.words(key)):
            continue
        if not (use.takes(key) or use.prints(key)):
            raise BadInput(f"{key}: {_no_format(use, key)}, or leave out --{key}")
        if len(unused := _match(key, words, [use])) == len(words.chapters) and not _has_phrases(words):
            others = ", ".join(unused) or "none"
            raise BadInput(f"{words.path.name} has nothing for {use.name}, only for: {others}")
        for name in unused:
            is_another = use.settings.scene or name in topic_names() or use.name in name
            if not is_another and get_close_matches(name, [use.name], cutoff=0.8):
                with blame(_place_of(name, words)):
                    raise unknown("chapter", name, [use.name])
        if others := ", ".join(name for name in unused if words.chapters[name] != NO_WORDS):
            _remark(words.path, f"only {use.name} is made, and not {others}")


def _match(key: str, words: Words, sharers: Sequence[Use]) -> list[str]:
    """Gives each of the `sharers` its own chapter of the words, and returns the names that are left over.

    A chapter may be named after its topic or scene, if no other has that name.
    """
    takers, used = [use for use in sharers if use.takes(key) or use.prints(key)], set()
    taken = {use.names[0] for use in takers if use.takes(key)}
    for use in takers:
        own, *others = use.names
        names = [own, *(name for name in others if name not in taken)]
        if isinstance(words, Recordings) and (
            path := next(filter(None, map(words.soundless.get, names)), None)
        ):
            raise BadInput(
                f"{words.path.name}: {path.name!r} holds no sound that can be read; export it as WAV"
            )
        if found := [name for name in names if name in words.chapters]:
            used.add(found[0])
            given = getattr(use.settings, key)
            setattr(use.settings, key, given._replace(chapters={own: given.chapters[found[0]]}))
    for remark in words.spare if takers and isinstance(words, Recordings) else ():
        _remark(words.path, remark)
    return sorted(words.chapters.keys() - used)


def _check_unused(
    name: str, key: str, words: Words, sharers: Sequence[Use], uses: Sequence[Use], *, any_used: bool
) -> None:
    """A mistake is refused. Words that may be left out on purpose get a remark, unless `false` says so."""
    meant = [use for use in uses if name == use.names[0]] or [use for use in uses if name in use.names]
    if not meant and name not in topic_names():
        raise unknown(
            "chapter", name, dict.fromkeys([*(use.name for use in uses if use.name), *topic_names()])
        )
    if not meant and not any_used and (names := dict.fromkeys(use.name for use in sharers if use.name)):
        raise BadInput(f"it is for {name}, and nothing there is for {', '.join(names):.200}; rename it")
    if words.chapters[name] == NO_WORDS or any(use.words(key) is False for use in meant):
        return
    takers = [use for use in meant if use.takes(key)]
    if not meant:
        _remark(words.path, f"{name} is not used, as the manifest has no such chapter")
    elif not takers:
        raise BadInput(f"{_no_format(meant[0], key)}, or set {key} = false")
    elif not (other := takers[0].words(key)):
        raise BadInput(f"{takers[0].name} does not use it; name it there under `{key}`, or set {key} = false")
    elif takers[0].names[0] not in other.chapters:
        raise BadInput(f"{takers[0].name} has {other.path.name} in its place; move these words there")
    else:
        _remark(words.path, f"{name} is not used, as {takers[0].name} has its own in {other.path.name}")


def _place_of(name: str, words: Words) -> str:
    if isinstance(words, Script):
        return f"{words.path.name}: [{name[:60]}]"
    return f"{words.path.name}/{min(words.chapters[name].values()).relative_to(words.path)}"


def _no_format(use: Use, key: str) -> str:
    return f"no format of {use.name} has {'captions' if key == 'script' else 'narration'}; ask for an mp4"


@cache
def _remark(path: Path, text: str) -> None:
    """Once only, since `--watch` reads the manifest again and again."""
    print(f"{path.name}: {text}", file=sys.stderr)
