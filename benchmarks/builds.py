"""Builds of 20 figures against a process for each, and with nothing to do against Manim's cache."""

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


def figures(count: int) -> list[tuple[str, str]]:
    """Topics, each with a setting of its own."""
    topics = list(TOPICS.items()) * count
    return [(topic, setting.format(x=1 + n / 100)) for n, (topic, setting) in enumerate(topics[:count])]


def manifest(count: int, *, scenes: bool) -> str:
    """With `scenes`, every tenth asset is a scene of the user's."""
    lines = ['defaults.quality = "l"']
    for number, (topic, setting) in enumerate(figures(count)):
        is_scene = scenes and number % 10 == 0
        keys = 'scene = "ring.py:Ring"' if is_scene else f'topic = "{topic}", params.{setting}'
        lines.append(f"assets.a{number} = {{ {keys} }}")
    return "\n".join(lines)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "ring.py").write_text(SCENE)
        seconds([*MANIM, "-ql", "ring.py", "Ring"], folder)
        cached = seconds([*MANIM, "-ql", "ring.py", "Ring"], folder, runs=5)
        print(f"manim render of one cached scene: {cached:.3f} s")
        apart = sum(
            seconds([*DUALLYFLAT, "figure", topic, "-s", setting], folder) for topic, setting in figures(20)
        )
        (folder / "duallyflat.toml").write_text(manifest(20, scenes=False))
        together = seconds([*DUALLYFLAT, "build"], folder)
        print(
            f"20 figures: one process each {apart:.1f} s; a build {together:.1f} s, {apart / together:.1f}x"
        )
        for count in (20, 200):
            (folder / "duallyflat.toml").write_text(manifest(count, scenes=True))
            command = [*DUALLYFLAT, "build", "-o", f"out{count}"]
            cold, idle = seconds(command, folder), seconds(command, folder, runs=5)
            print(
                f"{count} assets: nothing to do {idle:.3f} s, {idle / cached:.3f} of Manim's cached render;"
                f" cold {cold:.1f} s"
            )


if __name__ == "__main__":
    main()
