"""A narrow panel of arrows that joins the two panels beside it."""

from duallyflat.diagrams.diagram import Axis, Panel
from duallyflat.diagrams.marks import ABOVE, BELOW, Label, Marks, Polyline
from duallyflat.diagrams.themes import Role


class Link(Panel):
    """In print it takes little room, and is left out unless its neighbours share a row."""


def link(forth: tuple[str, Role], back: tuple[str, Role]) -> Link:
    """An arrow each way, with its name: the marks "forth" and "back"."""
    marks: Marks = {}
    for name, (text, role), way, side in (("forth", forth, 1, ABOVE), ("back", back, -1, BELOW)):
        marks[name] = Polyline(
            [(-0.85 * way, 0.4 * way), (0.85 * way, 0.4 * way)], "arrow", role=role, dash="solid"
        )
        marks[f"{name}.label"] = Label(text, (0, 0.4 * way), role, side)
    # The arrows keep to the left, away from the name of the next panel's axis.
    return Link("", Axis((-0.88, 1.16), shown=False), Axis((-2.5, 2.5), shown=False), marks, aspect=0.4)
