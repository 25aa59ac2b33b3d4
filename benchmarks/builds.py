"""Builds of 20 and 200 assets: with nothing to do against Manim's cache, and cold against a process each."""

import tempfile
from pathlib import Path

from timing import DUALLYFLAT, MANIM, seconds

SCENE = """\
from manim import Circle, Create, Scene

class Ring(Scene):
    def construct(self):
        self.play(Create(Circle()))
"""
TOPICS = {
    "three-geodesics": "q = [{x}, 2]",
    "tangent-gap": "probe = {x}",
    "chart-bending": "point = [{x}, 1]",
}


def manifest(count: int) -> str:
    """Figures of three topics, with a scene of the user's as every tenth asset."""
    lines = ['defaults.quality = "l"']
    for number in range(count):
        topic, setting = list(TOPICS.items())[number % len(TOPICS)]
        figure = f'topic = "{topic}", params.{setting.format(x=1 + number / 100)}'
        lines.append(
            f"assets.a{number} = {{ {figure if number % 10 else 'scene = ' + repr('ring.py:Ring')} }}"
        )
    return "\n".join(lines)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "ring.py").write_text(SCENE)
        seconds([*MANIM, "-ql", "ring.py", "Ring"], folder)
        cached = seconds([*MANIM, "-ql", "ring.py", "Ring"], folder, runs=5)
        alone = seconds([*DUALLYFLAT, "figure", "three-geodesics"], folder, runs=3)
        print(f"manim render of one cached scene: {cached:.3f} s; one figure by itself: {alone:.3f} s")
        for count in (20, 200):
            (folder / "duallyflat.toml").write_text(manifest(count))
            command = [*DUALLYFLAT, "build", "-o", f"out{count}"]
            cold, idle = seconds(command, folder), seconds(command, folder, runs=5)
            print(
                f"{count} assets: nothing to do {idle:.3f} s, {idle / cached:.3f} of Manim's cached render;"
                f" cold {cold:.1f} s, {count * alone / cold:.1f}x a process for each"
            )


if __name__ == "__main__":
    main()
