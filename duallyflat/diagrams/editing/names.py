"""The names that an author's edits may use."""

from collections.abc import Iterable, Iterator, Sequence

from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.edits import Edits
from duallyflat.diagrams.core.marks import Label, Marks
from duallyflat.diagrams.editing.labels import targets
from duallyflat.errors import unknown


def mark_names(figure: Diagram) -> tuple[list[str], list[str]]:
    """Those of its labels, and those of the other marks that could be given one."""
    marks = {name: mark for panel in figure.panels.values() for name, mark in panel.marks.items()}
    found = sorted(targets(marks), key=lambda target: target[0].casefold())
    bare = [short for name, (short, _) in found if name not in marks and not marks[short].backdrop]
    return [name for name, _ in found if name in marks], bare


class Names:
    def __init__(self) -> None:
        self.panels: list[str] = []
        self._suggested: list[str] = []  # one spelling of each thing that can have a text
        self._texts: set[str] = set()  # every spelling
        self._movable: set[str] = set()  # those of labels
        self._unlabelled: set[str] = set()  # those of marks that could have one

    def add(self, names: Sequence[str], panel: Panel, marks: Marks) -> None:
        """A panel that goes by these names, and its marks."""
        self.panels += [name for name in names if name not in self.panels]
        parts = ["title", *(axis for axis in "xy" if getattr(panel, axis).shown)]
        self._texts |= {f"{name}.{part}" for name in names for part in parts}
        self._suggested += [f"{name}.{part}" for name in names[-1:] for part in parts]
        for name, spellings in targets(marks):
            every = {prefix + each for prefix in ("", *(f"{n}." for n in names)) for each in spellings}
            self._texts |= every
            self._movable |= every if isinstance(marks.get(name), Label) else set()
            self._unlabelled |= every if name not in marks else set()
            self._suggested.append(spellings[0])

    def faults(self, edits: Edits, graphs: Iterable[str]) -> Iterator[str]:
        """`graphs` are the panels that the overlay names."""
        given = [key.rpartition(".") for key, _ in edits.labels]
        worded = {name.removesuffix(".label") for name, _, part in given if part == "text"}
        for name, _, part in given:
            if name not in self._texts:
                ending = ".label" * name.endswith(".label")
                choices = dict.fromkeys(
                    each + ending * (each + ending in self._texts) for each in self._suggested
                )
                yield f"labels: {unknown('mark, title or axis', name, choices)}"
            elif part == "side" and name not in self._movable:
                if name not in self._unlabelled:
                    yield f"labels: {name} has a place of its own, and takes no side"
                elif not any(f".{name.removesuffix('.label')}".endswith(f".{each}") for each in worded):
                    yield f"labels: {name} has no label to move; give it a text too"
        for key, names in (("limits", [key[:-2] for key, _ in edits.limits]), ("overlay", graphs)):
            for name in (name for name in names if name not in self.panels):
                yield f"{key}: {unknown('panel', name, self.panels)}"
