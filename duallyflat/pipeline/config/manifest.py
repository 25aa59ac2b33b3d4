"""Reads duallyflat.toml. Where there is none, the gallery of every topic takes its place."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from duallyflat.diagrams.core.catalog import HEADLINES, MESSAGES, topic_names
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.pipeline.config import slides
from duallyflat.pipeline.config.entries import Chapters, lecture_outputs, outputs_of, script_output
from duallyflat.pipeline.config.exhibits import gallery_output
from duallyflat.pipeline.config.matching import Use, match_in_manifest
from duallyflat.pipeline.config.readers import as_table, names_a_file, own_source, path_in
from duallyflat.pipeline.config.scripts import checked_words, key_of
from duallyflat.pipeline.config.settings import Settings, layered, read_settings
from duallyflat.pipeline.config.toml_files import read_toml
from duallyflat.pipeline.spec.outputs import Gallery, GalleryOutput, Output, Source
from duallyflat.pipeline.spec.portable import relative

FILE_NAME = "duallyflat.toml"
MOST, LONGEST_NAME = {"asset": 5000, "lecture": 200}, 200
_KEYS = ["output", "gallery", "defaults", "assets", "lectures"]


class Manifest(NamedTuple):
    output: Path
    outputs: list[Output]
    path: Path  # for the gallery, where the manifest would be

    def into(self, output: Path | None) -> "Manifest":
        """The same, to fill another folder. The commands on the gallery's page then name that."""
        if output is None or output.resolve() == self.output.resolve():
            return self
        folder, home = output.resolve(), self.path.parent
        # The page is published, so it does not say where a folder outside the project is.
        typed = relative(folder, home) if folder.is_relative_to(home) else folder.name
        outputs = [
            replace(each, options=each.options._replace(destination=("-o", typed)))
            if isinstance(each, GalleryOutput)
            else each
            for each in self.outputs
        ]
        return Manifest(output, outputs, self.path)


class _Entry(NamedTuple):
    name: str
    settings: Settings
    chapters: Chapters  # an asset has none
    is_chapter: bool = False
    is_on_slide: bool = False


def located(path: Path) -> Path:
    """The manifest that a path means: it may name the folder."""
    return path / FILE_NAME if path.is_dir() else path


def read(path: Path, overrides: dict[str, object]) -> Manifest:
    """The whole manifest, checked. `overrides` are settings that win over those of every asset."""
    tables = _tables(path)
    with blame(str(path)):
        return _manifest(tables, path, overrides)


def files_named_beside(manifest: Manifest) -> set[str]:
    """The files of the other manifests in the same folder that have the same output folder."""
    names: set[str] = set()
    for path in set(manifest.path.parent.glob("*.toml")) - {manifest.path}:
        with suppress(BadInput, OSError):
            other = read(path, {})
            if other.output.resolve() == manifest.output.resolve():
                names |= {output.name for output in other.outputs}
    return names


def script_of(path: Path, name: str) -> Output | None:
    """The script of a lecture or an asset, as an output, if the manifest has one of that name."""
    tables = _tables(path)
    with blame(str(path)):
        for entry in _entries(tables, path.parent.resolve(), {}):
            if entry.name.casefold() == unicodedata.normalize("NFC", name).casefold():
                chapters = entry.chapters or [(entry.name, entry.settings)]
                lecture = entry.settings if entry.chapters else None
                return script_output(entry.name, chapters, path.parent.resolve(), lecture)
    return None


def gallery(overrides: dict[str, object]) -> Manifest:
    defaults = {"formats": ["pdf", "svg", "png", "mp4"], "width": "full"}
    assets = {name: {"topic": name} for name in (*HEADLINES, *MESSAGES)}
    tables = {"gallery": "Information geometry in pictures", "defaults": defaults, "assets": assets}
    return _manifest(tables, None, overrides)


def check_name(name: str) -> None:
    """A name is one file name, so it cannot lead out of the output folder."""
    if not name.strip() or name.startswith(".") or re.search(r"[/\\:\x00-\x1f]", name):
        raise BadInput("a name cannot be empty, start with a dot, or hold / \\ or :")
    if len(name.encode()) > LONGEST_NAME:
        raise BadInput(f"the name is longer than the limit of {LONGEST_NAME} bytes")


def _tables(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise BadInput(f"there is no manifest {str(path)!r}; `duallyflat init` writes one")
    with blame(str(path)):
        tables = read_toml(path)
        if not tables:
            raise BadInput("it is empty; add an asset, or remove it and run `duallyflat init`")
        for key in tables.keys() - _KEYS:
            raise unknown("key", key, _KEYS)
    return tables


def _manifest(tables: dict[str, Any], path: Path | None, overrides: dict[str, object]) -> Manifest:
    folder = path.parent if path else Path()
    with blame("output"):
        output = path_in(folder, tables.get("output", "assets"))
    folder, outputs = folder.resolve(), []
    for name, settings, chapters, is_chapter, is_on_slide in _entries(tables, folder, overrides):
        with blame(f"{'lecture' if chapters else 'asset'} {name[:60]!r}"):
            outputs += (
                lecture_outputs(name, settings, chapters, folder)
                if chapters
                else outputs_of(name, settings, folder, is_chapter=is_chapter, is_on_slide=is_on_slide)
            )
    if shared := [
        name for name, count in Counter(each.name.casefold() for each in outputs).items() if count > 1
    ]:
        raise BadInput(f"two assets would both write {shared[0]}; rename one")
    with blame("gallery"):
        if title := _gallery_title(tables.get("gallery", False)):
            page = Gallery(title, _build_command(path, overrides), is_built_in=path is None, exhibits={})
            outputs.append(gallery_output(page, outputs, folder))
    return Manifest(output, outputs, folder / (path.name if path else FILE_NAME))


def _gallery_title(value: object) -> str | None:
    if str(value).strip().lower() in ("true", "false"):
        return "Gallery" if str(value).strip().lower() == "true" else None
    if not isinstance(value, str) or not value.strip():
        raise BadInput(f"expected true, false or a title in quotes, not {value!r:.40}")
    return checked_words("title", value)


def _build_command(path: Path | None, overrides: dict[str, object]) -> tuple[str, ...]:
    """The arguments that build the manifest, as they are typed in its folder."""
    named = [f"./{path.name}"] if path and path.name != FILE_NAME else []
    options = (word for key, value in overrides.items() for word in (f"--{key}", str(value).strip().lower()))
    return ("build", *named, *options)


def _entries(tables: dict[str, Any], folder: Path, overrides: dict[str, object]) -> list[_Entry]:
    with blame("defaults"):
        defaults = read_settings(tables.get("defaults", {}), folder, "defaults")
    forced = read_settings(overrides, folder, "defaults")
    taken: dict[str, str] = {}
    assets = _named(tables, "asset", folder, taken)
    lectures = []
    for name, own in _named(tables, "lecture", folder, taken).items():
        with blame(f"lecture {name[:60]!r}"):
            if not own.chapters:
                raise BadInput('give its chapters, as in chapters = ["tangent-gap", "pythagoras"]')
            found = {each: _chapter(each, assets, folder) for each in dict.fromkeys(own.chapters)}
            chapters = [found[each] for each in own.chapters]
            _check_apart(chapters)
        chapters = [(each, layered(defaults, its, own, forced)) for each, its in chapters]
        for _, its in chapters:
            figures = (its.figures or {}).items()
            its.figures = {each: layered(defaults, figure, own, forced) for each, figure in figures}
        lectures.append(_Entry(name, layered(defaults, Settings(formats=["mp4"]), own, forced), chapters))
    every = [chapter for lecture in lectures for chapter in lecture.chapters]
    in_lectures = {name for name, its in every if not its.slides}
    on_slides = {name for _, its in every for name in its.figures or ()}
    entries = [
        _Entry(name, layered(defaults, own, forced), [], name in in_lectures, name in on_slides)
        for name, own in assets.items()
    ]
    uses = [Use(entry.name, entry.settings) for entry in entries]
    # A chapter is made in its lecture's formats.
    for lecture in lectures:
        uses += [Use(*chapter, lecture.settings.formats or ()) for chapter in lecture.chapters]
    match_in_manifest([*uses, Use("", defaults)])
    return entries + lectures


def _named(
    tables: dict[str, Any], kind: Literal["asset", "lecture"], folder: Path, taken: dict[str, str]
) -> dict[str, Settings]:
    """The own settings of each asset or lecture. All share the output folder, and so the names `taken`."""
    with blame(f"{kind}s"):
        listed = as_table(tables.get(f"{kind}s", {}))
        if len(listed) > MOST[kind]:
            raise BadInput(f"there are {len(listed)}, and the limit is {MOST[kind]}")
    found = {}
    for typed, table in listed.items():
        name = unicodedata.normalize("NFC", typed)
        with blame(f"{kind} {name[:60]!r}"):
            check_name(name)
            if name.casefold() in taken:
                raise BadInput(
                    f"on many disks this is the same name as {taken[name.casefold()]!r}; rename one"
                )
            taken[name.casefold()] = name
            found[name] = read_settings(table, folder, of=kind)
    return found


def _check_apart(chapters: Chapters) -> None:
    """A chapter's parts, words and recordings go by its name."""
    first: dict[str, Settings] = {}
    for name, own in chapters:
        if vars(first.setdefault(name, own)) != vars(own):
            remedy = (
                "rename the file"
                if own.slides or first[name].slides
                else "make one an asset with another name"
            )
            raise BadInput(f"chapters: two are called {name}; {remedy}")


def _chapter(typed: str, assets: dict[str, Settings], folder: Path) -> tuple[str, Settings]:
    if slides.names_slides(typed) and typed not in assets:
        return slides.of_file(typed, folder, lambda name: _picture("image", name, assets, folder))
    name, own = _picture("chapter", typed, assets, folder)
    return name, slides.of_figure(name, own) if own.figure else own


def _picture(kind: str, typed: str, assets: dict[str, Settings], folder: Path) -> tuple[str, Settings]:
    """An asset, or else a topic at its defaults."""
    if names_a_file(typed):
        with blame(f"{kind}s"):
            source = own_source("topic", typed, folder)
        return source.name, Settings(topic=source)
    alike = [name for name in assets if key_of(name) == key_of(typed)]
    if alike:
        name = typed if typed in assets else alike[0]
        return name, assets[name]
    if key_of(typed) not in topic_names():
        raise unknown(kind, typed, [*assets, *topic_names()])
    return key_of(typed), Settings(topic=Source("topic", key_of(typed)))
