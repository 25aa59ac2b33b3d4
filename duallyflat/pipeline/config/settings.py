"""Every setting, declared once for the manifest, the command line and Python.

To add one, declare it in `Settings`. It then reaches the field of the same name in `FigureOptions`,
`VideoOptions`, `LectureSpec` or `Edits`, and so the fingerprint and the gallery's commands.
"""

# ruff: noqa: RUF009 (`_key` returns a dataclass field)

import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import partial
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from duallyflat.diagrams.core.each import Each, read_each, typed_each
from duallyflat.diagrams.core.edits import (
    Edits,
    Labels,
    Limits,
    merged,
    read_caption,
    read_labels,
    read_limits,
    read_notation,
)
from duallyflat.diagrams.core.notation.spelling import as_typed
from duallyflat.diagrams.core.notation.substitution import Notation, as_optional
from duallyflat.diagrams.core.story import NewBeat, Story, read_range, read_story, read_sweep
from duallyflat.diagrams.core.themes import FONTS, THEMES
from duallyflat.diagrams.core.translation import Phrasebook
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.figures.venues import VENUES, FigureOptions, checked_height, checked_names, checked_width
from duallyflat.pipeline.config import readers
from duallyflat.pipeline.spec.outputs import STILL_FORMATS, Source
from duallyflat.pipeline.spec.slides import SlideOptions
from duallyflat.pipeline.spec.video_options import (
    QUALITIES,
    Durations,
    Quality,
    Size,
    Wording,
    checked_fps,
    checked_quality,
    checked_size,
)

if TYPE_CHECKING:
    from duallyflat.pipeline.config.recordings import Recordings
    from duallyflat.pipeline.config.scripts import Script

T = TypeVar("T")
Table = Literal["defaults", "asset", "lecture", "command"]  # a command takes an asset's keys, and its own

_ANYWHERE: tuple[Table, ...] = ("defaults", "asset", "lecture", "command")
_ASSETS: tuple[Table, ...] = ("defaults", "asset", "command")
_ONE_ASSET: tuple[Table, ...] = ("asset", "command")
_COMMANDS: tuple[str, ...] = ("figure", "video", "data", "script", "build")
_SPELLINGS = {"colors": "colours", "format": "formats", "input": "inputs", "panel": "panels"}


class Key(NamedTuple):
    read: Callable[..., object]  # checks a value as it was typed, and gives its normal form
    tables: tuple[Table, ...]  # where it may be given
    help: dict[str, str]  # by the commands that have it as an option
    has_paths: bool = False  # if so, `read` also takes the folder that they start from
    merge: Callable[[Any, Any], object] | None = None  # with a default; or else it replaces the default
    metavar: str | None = None
    short: tuple[str, ...] = ()  # other names for the option
    repeats: bool = False  # whether the option may be given several times
    # A value as it is typed, once or several times, if a generated command may show it.
    spell: Callable[[Any], str | list[str]] | None = str

    @property
    def is_flag(self) -> bool:
        return self.read is readers.flag


def _key(read: Callable[..., T], tables: tuple[Table, ...], **rest: Any) -> T | None:
    """`rest` are the fields of a `Key`, and under the name of each command that has the option, its help."""
    help = {command: rest.pop(command) for command in _COMMANDS if command in rest}
    return field(default=None, metadata={"key": Key(read, tables, help, **rest)})


def _merged_colours(old: readers.Colours, new: readers.Colours) -> readers.Colours:
    return tuple(sorted((dict(old) | dict(new)).items()))


def _typed_sweeps(beats: tuple[NewBeat, ...]) -> list[str]:
    pairs = (pair for beat in beats for pair in beat.move)
    return [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in pairs]


_SIZES = ", ".join(f"{letter} {size.height}p{size.fps}" for letter, size in QUALITIES.items())
_QUALITY, _FONT = f"{_SIZES}.  [default: h]", f"{', '.join(FONTS)}, or a .ttf or .otf file."
_SWEEP = "Add a beat that moves a parameter to this value."
_PICTURES = ("figure", "video", "data")
_OUTLINES = "Draw text as outlines, with no fonts."
_THEME = " or ".join(THEMES) + ".  [default: {}]"


@dataclass(eq=False)
class Settings:
    """Those of an asset, a lecture or a command. None is "not given", and False opts out of a default."""

    formats: list[str] | None = _key(readers.formats, _ANYWHERE)
    inputs: list[Path] | None = _key(readers.inputs, _ANYWHERE, has_paths=True, merge=add)
    venue: str | None = _key(readers.venue, _ASSETS, figure=f"{', '.join(VENUES)}.  [default: icml]")
    width: str | None = _key(
        checked_width,
        _ASSETS,
        figure="column, full, or a length such as 8.5cm.  [default: column]",
        video="For .pdf and .svg, a length such as 30cm.  [default: 140mm]",
    )
    height: str | None = _key(
        checked_height, _ASSETS, figure="A length such as 4cm.  [default: what the figure needs]"
    )
    quality: Quality | None = _key(
        checked_quality, _ANYWHERE, video=_QUALITY, build=_QUALITY, metavar="|".join(QUALITIES), short=("-q",)
    )
    size: Size | None = _key(
        checked_size,
        _ANYWHERE,
        video="Pixels, in place of the quality's.",
        metavar="WxH",
        spell=lambda size: "{}x{}".format(*size),
    )
    fps: Fraction | None = _key(
        checked_fps, _ANYWHERE, video="Frames a second, in place of the quality's.", metavar="RATE"
    )
    theme: str | None = _key(
        readers.theme, _ANYWHERE, figure=_THEME.format("light"), video=_THEME.format("dark")
    )
    colours: readers.Colours | None = _key(readers.colours, _ANYWHERE, merge=_merged_colours)
    # No generated command gives a font, as its path would show where the author keeps their files.
    font: str | None = _key(readers.font, _ANYWHERE, has_paths=True, figure=_FONT, video=_FONT, spell=None)
    panels: tuple[str, ...] | None = _key(
        checked_names,
        _ONE_ASSET,
        figure="Only these panels, counting from 1.",
        metavar="N,M",
        repeats=True,
        spell=",".join,
    )
    without: tuple[str, ...] | None = _key(
        checked_names,
        _ASSETS,
        figure="Leave out footer, titles, or a mark by name.",
        video="For .pdf and .svg, leave out caption, formula, title, or a mark by name.",
        metavar="WHAT",
        repeats=True,
        spell=",".join,
    )
    each: Each | None = _key(
        read_each,
        _ONE_ASSET,
        metavar="KEY=A,B",
        repeats=True,
        spell=typed_each,
        **dict.fromkeys(("figure", "data"), "Small multiples, one for each value. Put a point in brackets."),
    )
    notation: Notation | None = _key(
        read_notation,
        _ANYWHERE,
        merge=merged,
        metavar="SYMBOL=LATEX",
        repeats=True,
        spell=lambda notation: [f"{as_typed(name)}={new.latex}" for name, new in notation],
        **dict.fromkeys((*_PICTURES, "script"), "Write a symbol in your own way, as in psi=F."),
    )
    labels: Labels | None = _key(
        read_labels,
        _ASSETS,
        merge=merged,
        metavar="NAME=TEXT",
        repeats=True,
        spell=lambda labels: [f"{key}={value}" for key, value in labels],
        **dict.fromkeys(_PICTURES, "Change a label, title or axis name; NAME.side=left moves a label."),
    )
    limits: Limits | None = _key(
        read_limits,
        _ASSETS,
        merge=merged,
        metavar="PANEL.x=A,B",
        repeats=True,
        spell=lambda limits: [f"{key}={low!r},{high!r}" for key, (low, high) in limits],
        **dict.fromkeys(_PICTURES, "The limits of a panel's x or y."),
    )
    overlay: Source | Callable[..., object] | Literal[False] | None = _key(
        readers.overlay,
        _ASSETS,
        has_paths=True,
        metavar="FILE:NAME",
        **dict.fromkeys((*_PICTURES, "script"), "A function that adds to the picture as a Plot."),
    )
    caption: str | None = _key(read_caption, _ONE_ASSET, figure="Your own caption.", metavar="LATEX")
    letters: bool | None = _key(readers.flag, _ASSETS, figure="Letter the panels (a), (b) and so on.")
    outlines: bool | None = _key(readers.flag, _ASSETS, figure=_OUTLINES, video=_OUTLINES)
    usetex: bool | None = _key(readers.flag, _ASSETS, figure="Set text with the LaTeX on this machine.")
    transparent: bool | None = _key(readers.flag, _ASSETS, video="No background; not for .mp4 or .gif.")
    still: int | Literal["last", "all"] | None = _key(
        readers.beat,
        _ONE_ASSET,
        video="For a picture, the beat whose end it shows; or for .pdf, all.  [default: last]",
        metavar="BEAT",
    )
    beats: tuple[int, int | None] | None = _key(
        read_range,
        _ONE_ASSET,
        video="Only this beat or these, counting from 1.",
        metavar="N[-M]",
        spell=lambda beats: f"{beats[0]}-{beats[1] or ''}",
    )
    story: Story | None = _key(read_story, _ONE_ASSET)
    sweep: tuple[NewBeat, ...] | None = _key(
        read_sweep,
        _ONE_ASSET,
        video=_SWEEP,
        script=_SWEEP,
        metavar="KEY=VALUE",
        repeats=True,
        spell=_typed_sweeps,
    )
    sheet: bool | None = _key(
        readers.flag, _ONE_ASSET, video="A .png contact sheet: the start, middle and end of each beat."
    )
    subtitles: bool | None = _key(
        readers.flag, ("command",), video="Also write .srt and .vtt files beside the video."
    )
    voice: str | Literal[False] | None = _key(
        readers.voice,
        _ANYWHERE,
        has_paths=True,
        video="Narrate with this Piper voice, such as en_US-ljspeech-medium.",
    )
    speech_rate: float | None = _key(
        readers.speech_rate,
        _ANYWHERE,
        video="How fast the voice speaks, from 0.5 to 2.  [default: 1]",
        metavar="RATE",
    )
    recordings: "Recordings | Literal[False] | None" = _key(
        readers.recordings,
        _ANYWHERE,
        has_paths=True,
        video="Narrate with your own files, such as TOPIC-1.wav.",
        metavar="FOLDER",
    )
    script: "Script | Literal[False] | None" = _key(
        readers.script,
        _ANYWHERE,
        has_paths=True,
        figure="Your own phrases; see `duallyflat script`.",
        video="Your own captions, speech and phrases; see `duallyflat script`.",
        script="An earlier script, whose words the new one keeps.",
        metavar="FILE",
    )
    language: str | None = _key(
        readers.language,
        _ANYWHERE,
        metavar="TAG",
        **dict.fromkeys(("figure", "video", "script"), "The language of your words, such as fr or pt-BR."),
    )
    topic: Source | None = _key(readers.topic, _ONE_ASSET, has_paths=True)
    scene: Source | None = _key(partial(readers.own_source, "scene"), _ONE_ASSET, has_paths=True)
    figure: Source | None = _key(partial(readers.own_source, "figure"), _ONE_ASSET, has_paths=True)
    params: dict[str, Any] | None = _key(readers.as_table, _ONE_ASSET)
    title: str | None = _key(readers.title, ("lecture",))
    subtitle: str | None = _key(readers.subtitle, ("lecture",))
    author: str | None = _key(readers.author, ("defaults", "lecture"))
    date: str | None = _key(readers.date, ("defaults", "lecture"))
    chapters: list[str] | None = _key(readers.chapters, ("lecture",))

    # The rest are not keys, but follow from them.
    keeps_shape: bool | None = None  # whether the size is a quality's
    wording: Wording | None = None  # from the script
    speeches: tuple[tuple[int, str], ...] | None = None  # likewise
    seconds: tuple[tuple[int, float], ...] | None = None  # likewise
    phrases: tuple[tuple[str, str], ...] | None = None  # likewise
    phrasebook: Phrasebook | None = None  # likewise
    message: str | None = None  # likewise
    document: Source | None = None  # for a chapter of slides, where they come from
    slides: SlideOptions | None = None  # those slides
    figures: "dict[str, Settings] | None" = None  # the assets and topics that they show, by name
    outlined: bool | None = None  # from the formats, for the run of a user's scene that they share
    rests: bool | None = None  # likewise
    durations: Durations | None = None  # from the speech, once that is made
    shared: bool | None = None  # from the formats: whether there is a video, which checks the names in edits

    @property
    def edits(self) -> Edits:
        return Edits(**{key: value for key in vars(Edits()) if (value := vars(self)[key])})

    @property
    def source(self) -> Source:
        sources = [source for source in (self.topic, self.scene, self.figure, self.document) if source]
        if len(sources) != 1:
            raise BadInput("give exactly one of the keys topic, scene and figure")
        return sources[0]

    @property
    def asset_formats(self) -> list[str]:
        return ["mp4" if self.scene else "pdf"] if self.formats is None else self.formats

    @property
    def still_formats(self) -> list[str]:
        """The formats that show the scene's beats. Beside a png that does, a topic's pdf is its figure."""
        pictures = [format for format in self.asset_formats if format in STILL_FORMATS]
        if self.topic and (self.still or self.sheet):
            return ["png"] if "png" in pictures else pictures
        return pictures if self.scene else []

    def applied_to(self, options: T, **others: object) -> T:
        """A copy of a dataclass, with the settings that were given in its fields of the same names."""
        given = {key: value for key in vars(options) if (value := vars(self).get(key)) is not None}
        return type(options)(**vars(options) | given | others)

    def figure_options(self, usual: FigureOptions) -> FigureOptions:
        if self.venue and self.venue not in VENUES:  # it is a length, and so also the width
            usual = replace(usual, width="column")
        return self.applied_to(usual, colours=_merged_colours(usual.colours, self.colours or ()))


KEYS: dict[str, Key] = {each.name: each.metadata["key"] for each in fields(Settings) if each.metadata}


def read_settings(table: object, folder: Path, of: Table = "asset") -> Settings:
    """Each value checked and in its normal form."""
    values: dict[str, Any] = {}
    for typed, value in readers.as_table(table).items():
        name = _SPELLINGS.get(typed.lower(), typed.lower())
        if name not in KEYS or of not in (key := KEYS[name]).tables:
            raise unknown("key", typed, (name for name, key in KEYS.items() if of in key.tables))
        if name in values:
            raise BadInput(f"{name} is given twice")
        with blame(name):
            values[name] = key.read(value, folder) if key.has_paths else key.read(value)
    if "notation" in values and of in ("defaults", "lecture"):
        values["notation"] = as_optional(values["notation"])
    # A quality is a size and a rate, so that whichever is set nearer the asset wins.
    if "size" in values:
        values["keeps_shape"] = False
    if quality := values.pop("quality", None):
        values = {"size": quality[:2], "fps": quality.fps, "keeps_shape": True} | values
    return Settings(**values)


def read_arguments(arguments: dict[str, Any]) -> Settings:
    """The settings among the arguments of a command or a function. Paths start from the current folder."""
    given = {name: value for name, value in arguments.items() if name in KEYS and value is not None}
    return read_settings(given, Path.cwd(), "command")


def layered(*layers: Settings) -> Settings:
    """Later settings replace earlier ones, unless their key says how to merge them."""
    values: dict[str, Any] = {}
    for name, value in (item for layer in layers for item in vars(layer).items() if item[1] is not None):
        merge = KEYS[name].merge if name in values and name in KEYS else None
        values[name] = merge(values[name], value) if merge else value
    return Settings(**values)
