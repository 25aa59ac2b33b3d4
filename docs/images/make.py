"""Makes docs/topics.md and the pictures in the docs, which are kept small."""

import re
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import av
from PIL import Image

from duallyflat.diagrams.core.catalog import entries, load_topic, subjects
from duallyflat.layout.plain import unicode
from duallyflat.pipeline.writers.listing import description, typed
from duallyflat.render import main

HERE = Path(__file__).resolve().parent
EXCERPTS = {"chart-bending": "3", "pythagoras": "2"}  # the README's, by their beats
EXCERPT_FPS = 15
WIDEST, MOST_BYTES = 1100, 25_000

OPENING = """\
# Topics

<!-- Written from the topics themselves by `make images`; do not edit. -->

Each topic is a figure, a video and a set of numbers. Set a parameter with `-s KEY=VALUE`, or under `params`
in a [manifest](manifest.md). Some defaults follow from other parameters, such as the points of a `family`.
`duallyflat list TOPIC` prints the same tables, and `duallyflat data` gives the values as JSON.

| Subject | Topic | Message |
|---|---|---|"""


def topics_page() -> str:
    contents, sections = [], []
    for subject, topics in subjects().items():
        sections.append(f"\n## {subject}")
        for place, (name, message) in enumerate(topics.items()):
            contents.append(f"| {'' if place else f'**{subject}**'} | [{name}](#{name}) | {_text(message)} |")
            sections += _section(name)
    return "\n".join([OPENING, *contents, *sections]) + "\n"


def _section(name: str) -> Iterator[str]:
    about = description(name)
    yield f"\n### {name}\n\n**{_text(about['message'])}**\n"
    yield f"![The figure of {name}](images/topics/{name}.webp)\n"
    yield _text(unicode(load_topic(name, {}).caption()))
    yield "\n| Parameter | Default | Meaning |\n|---|---|---|"
    defaults = {each["name"]: typed(each["default"]) for each in about["parameters"]}
    for each, default in zip(about["parameters"], defaults.values(), strict=True):
        yield f"| `{each['name']}` | {f'`{default}`' if default else 'none'} | {_text(each['meaning'])} |"
    yield "\n| Value | Meaning |\n|---|---|"
    yield from (f"| `{name}` | {_text(meaning)} |" for name, meaning in about["value_meanings"].items())
    example = next(f"{key}={default}" for key, default in defaults.items() if default)
    yield f"\n```sh\nduallyflat figure {name} --width full\nduallyflat video {name}"
    yield f"duallyflat data {name} -s {shlex.quote(example)}\n```"


def _text(plain: str) -> str:
    return re.sub(r"[\\|*_<$`\[]", r"\\\g<0>", plain)


def blocks(page: str, language: str) -> list[str]:
    text = (HERE.parents[1] / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(page: str) -> list[list[str]]:
    """The arguments of each `duallyflat` command in a page."""
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("duallyflat")]


def files(page: str) -> dict[str, str]:
    """The blocks of Python that open with the name of their file."""
    return {found[1]: code for code in blocks(page, "python") if (found := re.match(r"# (\w+\.py)\n", code))}


def _examples(page: str) -> Iterator[tuple[str, Image.Image]]:
    """The PNG files that a page's own code and commands make, by name."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, code in files(page).items():
            Path(name).write_text(code, encoding="utf-8")
        for command in commands(page):
            if command[-1].endswith(".png"):
                yield Path(command[-1]).stem, _drawn(command[:-2])


def _drawn(command: list[str]) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        main([*command, "-o", f"{folder}/picture.png"], standalone_mode=False)
        picture = Image.open(f"{folder}/picture.png").convert("RGB")
    picture.thumbnail((WIDEST, 2 * WIDEST), Image.Resampling.LANCZOS)
    return picture


def _slides() -> Image.Image:
    """The last step of each slide in the example of docs/slides.md, side by side."""
    (manifest,), (markdown,) = (blocks("docs/slides.md", language) for language in ("toml", "markdown"))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("duallyflat.toml").write_text(manifest.replace(', "tangent-gap"]', "]"), encoding="utf-8")
        Path("intro.md").write_text(markdown, encoding="utf-8")
        main(["build", "--only", "week3.mp4", "-q", "m"], standalone_mode=False)
        with av.open("assets/week3.mp4") as movie:
            movie.streams.video[0].codec_context.skip_frame = "NONKEY"
            steps = {(each := frame.to_image()).tobytes(): each for frame in movie.decode(video=0)}
    sheet = Image.new("RGB", (2 * 1280 + 20, 720), "white")
    for index, step in enumerate([*steps.values()][-4::3]):
        sheet.paste(step, (1300 * index, 0))
    sheet.thumbnail((WIDEST, WIDEST), Image.Resampling.LANCZOS)
    return sheet


def _save_excerpt(topic: str, beats: str, path: Path) -> None:
    """As an animated WebP, which is several times smaller than a GIF."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--beats", beats, "--size", "640x360", "--fps", str(EXCERPT_FPS)]
        main(["video", topic, *options, "-o", f"{folder}/excerpt.mp4"], standalone_mode=False)
        with av.open(f"{folder}/excerpt.mp4") as movie:
            first, *rest = (frame.to_image(src_colorspace="ITU709") for frame in movie.decode(video=0))
    first.save(
        path, save_all=True, append_images=rest, duration=1000 / EXCERPT_FPS, quality=78, minimize_size=True
    )


def _save_small(picture: Image.Image, path: Path) -> None:
    """As WebP, since a palette small enough would lose the tints of surfaces."""
    for quality in range(90, 0, -10):
        picture.save(path, quality=quality, method=6)
        if path.stat().st_size <= MOST_BYTES:
            return


if __name__ == "__main__":
    for name, beats in EXCERPTS.items():
        _save_excerpt(name, beats, HERE / f"{name}.webp")
    (HERE.parent / "topics.md").write_text(topics_page(), encoding="utf-8")
    for old in [*HERE.glob("topics/*"), *HERE.glob("plots/*")]:
        old.unlink()
    for page in ("README.md", "docs/plots.md"):
        for name, picture in _examples(page):
            _save_small(picture, HERE / f"plots/{name}.webp")
    _save_small(_slides(), HERE / "slides.webp")
    for name in entries():
        _save_small(_drawn(["figure", name, "--width", "full"]), HERE / f"topics/{name}.webp")
