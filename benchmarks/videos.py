"""Cold renders against three baselines, as Markdown tables. Name some of the PARTS to run only those."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

import av
from timing import DUALLYFLAT, MANIM, Run, measured, seconds

from duallyflat.diagrams.core.catalog import entries
from duallyflat.pipeline.media import encoders
from duallyflat.pipeline.spec.video_options import QUALITIES

HERE = Path(__file__).parent
# Not the defaults, on which the scenes were composed.
HEADLINE = {
    "chart-bending": {"point": (-0.7, 1.3)},
    "tangent-gap": {"potential": "xlogx", "base": 0.6, "probe": 2.4},
    "legendre-intercept": {"potential": "exp", "theta": 0.4},
    "three-geodesics": {"p": (-1, 0.7), "q": (2, 1.8)},
    "pythagoras": {"family": "categorical", "p": (0.6, 0.3, 0.1), "q": (0.25, 0.35, 0.4)},
}
SCENE = """\
from dataclasses import replace
from duallyflat.scenes import {base} as Base

def slower(beat, times):
    return beat._replace(moves=[replace(move, seconds=times * move.seconds) for move in beat.moves])

class Mine(Base):
    params = {params}

    @classmethod
    def script(cls, topic):
        beats = list(super().script(topic))
        {change}
        return beats
"""
COLUMNS = (
    "Scene | Ours | Frames/s | `manim render` | Ratio | With our encoder | x264 alone"
    " | Memory, MB | File, MB | PSNR, dB"
)


def write_scene(folder: Path, topic: str, change: str = "") -> None:
    text = SCENE.format(base=entries()[topic].class_name, params=HEADLINE[topic], change=change)
    (folder / "talk.py").write_text(text)


def heading(title: str, columns: str) -> None:
    print(f"\n{title}\n\n| {columns} |\n|{'---|' * (columns.count('|') + 1)}", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def our_encoder(quality: str, alone: bool) -> list[str]:
    options = encoders.options(encoders.H264, QUALITIES[quality], alone)
    return [f"--encoder-option={key}={value}" for key, value in options.items() if "thread" not in key]


def compare(
    folder: Path, title: str, source: list[str], name: str, quality: str, *, fully: bool = True
) -> float:
    """Unless `fully`, the other two baselines and the PSNR are left out, as they take long at 4K."""
    ours = measured([*DUALLYFLAT, "video", *source, "-q", quality, "-o", "ours.mp4"], folder)

    def manim(*options: str) -> Run:
        shutil.rmtree(folder / "media", ignore_errors=True)
        return measured([*MANIM, f"-q{quality}", "talk.py", name, *options], folder)

    tuned = f"{manim(*our_encoder(quality, alone=name != 'Mine')).seconds:.1f} s" if fully else ""
    stock = manim()
    files = [folder / "ours.mp4", *folder.glob(f"media/videos/talk/*/{name}.mp4")]
    floor, psnr = "", []
    if fully:
        measured(
            [sys.executable, str(HERE / "fidelity.py"), "talk.py", name, quality, *map(str, files)], folder
        )
        encoding, *psnr = json.loads((folder / "fidelity.json").read_text())
        floor = f"{encoding / (os.cpu_count() or 1):.1f} s"
    row(
        title,
        f"{ours.seconds:.1f} s",
        round(frames_in(files[0]) / ours.seconds),
        f"{stock.seconds:.1f} s",
        f"{stock.seconds / ours.seconds:.1f}",
        tuned,
        floor,
        f"{ours.megabytes:.0f} / {stock.megabytes:.0f}",
        " / ".join(f"{file.stat().st_size / 1e6:.2f}" for file in files),
        " / ".join(f"{value:.1f}" for value in psnr),
    )
    return stock.seconds / ours.seconds


def frames_in(path: Path) -> int:
    with av.open(str(path)) as movie:
        return movie.streams.video[0].frames


def topics(folder: Path, quality: str, beats: int | None = None) -> None:
    heading(f"Topics at -q {quality}" + (f", first {beats} beats" if beats else ""), COLUMNS)
    ratios: list[float] = []
    for topic, params in HEADLINE.items():
        write_scene(folder, topic, f"del beats[{beats}:]" if beats else "")
        source = (
            ["talk.py:Mine"] if beats else [topic, *(f"--set={key}={value}" for key, value in params.items())]
        )
        ratios.append(compare(folder, topic, source, "Mine", quality, fully=quality != "k" or not ratios))
    print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.2f}")


def plain(folder: Path) -> None:
    shutil.copy(HERE / "scenes/basics.py", folder / "talk.py")
    for quality in "hl":
        heading(f"Plain Manim scenes at -q {quality}", COLUMNS)
        for name in ("Slides", "Graph", "Pan", "Solid"):
            compare(folder, name, [f"talk.py:{name}"], name, quality)


def edits(folder: Path) -> None:
    heading("The same video again, as a share of the cold time", "Topic | Cold | A caption | A beat's moves")
    changes = (
        "",
        "beats[2] = beats[2]._replace(caption='A new caption, which takes longer to read than the old one.')",
        "beats[3] = slower(beats[3], 1.1)",
    )
    for topic in HEADLINE:
        times = []
        for change in changes:
            write_scene(folder, topic, change)
            times.append(measured([*DUALLYFLAT, "video", "talk.py:Mine"], folder, folder / topic).seconds)
        row(topic, f"{times[0]:.1f} s", *(f"{time / times[0]:.0%}" for time in times[1:]))


def memory(folder: Path) -> None:
    heading("Peak memory at -q m, MB", "Scene | Once | Ten times as long | Ratio")
    write_scene(folder, "tangent-gap", "beats = [slower(beat, TIMES) for beat in beats]")
    again = "\nclass Mine(Slides):\n    def construct(self):\n        for _ in range(TIMES):\n"
    again += "            super().construct()\n            self.clear()\n"
    texts = {
        "tangent-gap": (folder / "talk.py").read_text(),
        "Slides": (HERE / "scenes/basics.py").read_text() + again,
    }
    for title, text in texts.items():
        peaks = []
        for times in (1, 14 if title == "tangent-gap" else 10):  # a topic's rests do not stretch
            (folder / "talk.py").write_text(text.replace("TIMES", str(times)))
            peaks.append(measured([*DUALLYFLAT, "video", "talk.py:Mine", "-q", "m"], folder).megabytes)
        row(title, *map(round, peaks), f"{peaks[1] / peaks[0]:.2f}")


def lecture(folder: Path) -> None:
    heading(
        "A narrated lecture in every format at -q l",
        "Chapters | Minutes | Cold | One chapter changed | Memory, MB",
    )
    for count in (3, 20):
        runs = []
        for probe in (2, 2.5):
            (folder / "duallyflat.toml").write_text(
                f'assets.gap = {{ topic = "tangent-gap", formats = "json", params.probe = {probe} }}\n'
                f"[lectures.week]\nchapters = {['gap', *entries()][:count]}\n"
                'formats = ["mp4", "html", "pptx", "pdf"]\nvoice = "en_US-ljspeech-medium"'
            )
            command = [*DUALLYFLAT, "build", "-q", "l", "-o", f"out{count}"]
            runs.append(measured(command, folder, folder / f"cache{count}"))
        with av.open(str(folder / f"out{count}/week.mp4")) as movie:
            minutes = movie.duration / av.time_base / 60
        row(count, f"{minutes:.0f}", *(f"{run.seconds:.0f} s" for run in runs), round(runs[0].megabytes))


def start_up(folder: Path) -> None:
    heading("Start-up, best of five", "Command | Seconds | Share of `import manim`")
    manim = seconds([sys.executable, "-c", "import manim"], folder, runs=5)
    for argument in ("--help", "list"):
        taken = seconds([*DUALLYFLAT, argument], folder, runs=5)
        row(f"`{argument}`", f"{taken:.3f}", f"{taken / manim:.2f}")


def every_topic(folder: Path) -> None:
    found = {}
    for topic in entries():
        taken = seconds([*DUALLYFLAT, "video", topic, "-o", "ours.mp4"], folder)
        found[topic] = taken, frames_in(folder / "ours.mp4") / taken
    heading("Every topic at its defaults and -q h", "Topic | Seconds | Frames/s | Share of the median")
    middle = median(rate for _, rate in found.values())
    for topic, (taken, rate) in found.items():
        row(topic, f"{taken:.1f}", round(rate), f"{rate / middle:.2f}")


PARTS = {
    "start-up": start_up,
    "480p": lambda folder: topics(folder, "l"),
    "1080p": lambda folder: topics(folder, "h"),
    "4k": lambda folder: topics(folder, "k", beats=2),
    "plain": plain,
    "edits": edits,
    "memory": memory,
    "lecture": lecture,
    "every-topic": every_topic,
}

if __name__ == "__main__":
    subprocess.run([sys.executable, "-m", "compileall", "-q", HERE.parent / "duallyflat"], check=True)
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
