"""Finds the lecturer's recordings in a folder, by chapter and beat."""

import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from duallyflat.errors import BadInput
from duallyflat.pipeline.config.scripts import key_of

# Files of these two kinds are not opened to see whether they hold sound.
_SOUNDS = (".wav", ".flac", ".mp3", ".m4a", ".aac", ".ogg", ".opus", ".aif", ".aiff")
_NOTES = (".txt", ".md", ".rtf", ".docx", ".pdf", ".srt", ".vtt", ".json", ".toml", ".py", ".png", ".jpg")
_OTHER_FOLDERS = ("duallyflat.record", "pyvenv.cfg")  # they mark a folder of outputs, or of libraries
_NAME = re.compile(r"(?:(.+?)[-_. ]+)?0*([1-9]\d{0,5})")


class Recordings(NamedTuple):
    path: Path
    chapters: dict[str, dict[int, Path]]  # by `key_of` their names
    soundless: dict[str, Path]  # by chapter, a file that is named as a recording, for a beat that has none
    spare: list[str]  # sound that is passed over, and why


def read_recordings(folder: Path) -> Recordings:
    """A sound file in the folder itself must be well named, and wins over videos and sub-folders."""
    if not folder.is_dir():
        raise BadInput(f"there is no folder {folder.name!r}")

    def rank(path: Path) -> tuple[int, bool]:
        return len(path.relative_to(folder).parts), path.suffix.lower() not in _SOUNDS

    def shown(path: Path) -> str:
        return repr(path.relative_to(folder).as_posix())

    found, misnamed = Recordings(folder, {}, {}, []), []
    soundless: list[tuple[str, int, Path]] = []
    for path in sorted(_files(folder), key=rank):
        place = _place(path, folder)
        if not _has_sound(path):
            soundless += [(*place, path)] if place else []
        elif not place:
            misnamed.append(f"name {shown(path)} by its chapter and beat, as in pythagoras-3{path.suffix}")
            if rank(path) == (1, False):
                raise BadInput(misnamed[-1])
        elif other := found.chapters.setdefault(place[0], {}).get(place[1]):
            if rank(other) == rank(path):
                raise BadInput(f"{shown(other)} and {shown(path)} are for the same beat; remove one")
            found.spare.append(f"{shown(path)} is not used, as {shown(other)} is for the same beat")
        else:
            beats = found.chapters[place[0]]
            # It may as well be a rejected recording, or another language.
            if rank(first := next(iter(beats.values()), path))[0] < rank(path)[0]:
                raise BadInput(
                    f"move {shown(path)} beside {shown(first)} to use it, or else out of the folder"
                )
            beats[place[1]] = path
    if misnamed and not found.chapters:
        raise BadInput(misnamed[0])
    found.spare.extend(f"to have it used, {each}" for each in misnamed)
    found.soundless.update(
        (name, path) for name, beat, path in soundless if beat not in found.chapters.get(name, ())
    )
    return found


def _files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    above = (*above, folder.resolve())  # a link may lead back up
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.suffix.lower() in _NOTES:
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in above and not any((path / mark).exists() for mark in _OTHER_FOLDERS):
            yield from _files(path, above)


def _place(path: Path, folder: Path) -> tuple[str, int] | None:
    """The chapter and the beat of pythagoras-3.wav, or of pythagoras/3.wav."""
    found = _NAME.fullmatch(path.stem.strip())
    if not found or (not found[1] and path.parent == folder):
        return None
    return key_of(found[1] or path.parent.name), int(found[2])


def _has_sound(path: Path) -> bool:
    if path.suffix.lower() in _SOUNDS:
        return True
    if not path.is_file() or not find_spec("av"):
        return False
    import av

    try:
        # With no protocols, a playlist cannot lead to other files or to the network.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as source:
            return bool(source.streams.audio)
    except (av.FFmpegError, OSError, ValueError):
        return False
