"""Topics against `manim render`, as Markdown tables. Name some of the PARTS to run only those."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

import av
from timing import DUALLYFLAT, MANIM, compile_package, heading, measured, row, seconds

from duallyflat.diagrams.core.catalog import entries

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
SLIDE = r"""## Divergence number NUMBER

- A divergence is **never negative**, and it need not be symmetric.
- It is zero only where $p = q$, as exercise NUMBER shows.

$$D_{NUMBER}(p, q) = \sum_i p_i \log \frac{p_i}{q_i}$$
"""
COLUMNS = "Scene | Ours | Frames/s | `manim render` | Ratio | Memory, MB | File, MB | PSNR, dB"


def write_scene(folder: Path, topic: str, change: str = "") -> None:
    text = SCENE.format(base=entries()[topic].class_name, params=HEADLINE[topic], change=change)
    (folder / "talk.py").write_text(text)


def movies(folder: Path, name: str) -> list[Path]:
    """Ours, and Manim's."""
    return [folder / "ours.mp4", *folder.glob(f"media/videos/talk/*/{name}.mp4")]


def sizes(folder: Path, name: str) -> str:
    return " / ".join(f"{file.stat().st_size / 1e6:.2f}" for file in movies(folder, name))


def psnr(folder: Path, name: str, quality: str) -> str:
    files = map(str, movies(folder, name))
    measured([sys.executable, str(HERE / "fidelity.py"), "talk.py", name, quality, *files], folder)
    return " / ".join(f"{value:.1f}" for value in json.loads((folder / "fidelity.json").read_text()))


def compare(folder: Path, title: str, source: list[str], quality: str) -> float:
    ours = measured([*DUALLYFLAT, "video", *source, "-q", quality, "-o", "ours.mp4"], folder)
    shutil.rmtree(folder / "media", ignore_errors=True)
    stock = measured([*MANIM, f"-q{quality}", "talk.py", "Mine"], folder)
    row(
        title,
        f"{ours.seconds:.1f} s",
        round(frames_in(folder / "ours.mp4") / ours.seconds),
        f"{stock.seconds:.1f} s",
        f"{stock.seconds / ours.seconds:.1f}",
        f"{ours.megabytes:.0f} / {stock.megabytes:.0f}",
        sizes(folder, "Mine"),
        psnr(folder, "Mine", quality),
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
        ratios.append(compare(folder, topic, source, quality))
    print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.2f}")


def edits(folder: Path) -> None:
    """With no change, all that is left is the serial part: each process's set-up, and the join."""
    columns = "Topic | Cold | No change | A caption | A beat's moves | Estimate for 8 cores | For 32"
    heading("The same video again, as a share of the cold time", columns)
    changes = (
        "",
        "",
        "beats[2] = beats[2]._replace(caption='A new caption, which takes longer to read than the old one.')",
        "beats[3] = slower(beats[3], 1.1)",
    )
    for topic in HEADLINE:
        times = []
        for change in changes:
            write_scene(folder, topic, change)
            command = [*DUALLYFLAT, "video", "talk.py:Mine", "-j", "2"]
            times.append(measured(command, folder, folder / topic).seconds)
        cold, serial, *_ = times
        estimates = (f"{serial + (cold - serial) * 2 / cores:.1f} s" for cores in (8, 32))
        row(topic, f"{cold:.1f} s", *(f"{time / cold:.0%}" for time in times[1:]), *estimates)


def slides(folder: Path) -> None:
    heading("Fifty slides in all five formats, at -q h", "Slides | `three-geodesics` as a video | Ratio")
    (folder / "slides.md").write_text("\n".join(SLIDE.replace("NUMBER", str(n)) for n in range(1, 51)))
    (folder / "duallyflat.toml").write_text(
        'lectures.week = { chapters = ["slides.md"], formats = ["mp4", "html", "pptx", "pdf", "slides"] }'
    )
    ours, topic = (
        seconds([*DUALLYFLAT, *each], folder) for each in (["build"], ["video", "three-geodesics"])
    )
    row(f"{ours:.1f} s", f"{topic:.1f} s", f"{ours / topic:.2f}")


def memory(folder: Path) -> None:
    heading("Peak memory at -q m, MB", "Scene | Once | Ten times as long | Ratio")
    write_scene(folder, "tangent-gap", "beats = [slower(beat, TIMES) for beat in beats]")
    again = "\nclass Mine(Overfitting):\n    def construct(self):\n        for _ in range(TIMES):\n"
    again += "            super().construct()\n            self.clear()\n"
    texts = {
        "tangent-gap": (folder / "talk.py").read_text(),
        "Overfitting": (HERE / "scenes/words.py").read_text() + again,
    }
    for title, text in texts.items():
        peaks = []
        for times in (1, 14 if title == "tangent-gap" else 10):  # a topic's rests do not stretch
            (folder / "talk.py").write_text(text.replace("TIMES", str(times)))
            peaks.append(measured([*DUALLYFLAT, "video", "talk.py:Mine", "-q", "m"], folder).megabytes)
        row(title, *map(round, peaks), f"{peaks[1] / peaks[0]:.2f}")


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
    "edits": edits,
    "slides": slides,
    "memory": memory,
    "every-topic": every_topic,
}

if __name__ == "__main__":
    compile_package()
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
