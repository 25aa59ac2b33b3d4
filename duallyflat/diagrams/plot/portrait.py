"""A panel beside the charts, with some of a Plot's points as distributions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.components.portraits import Member, Portrait
from duallyflat.diagrams.core.diagram import Panel
from duallyflat.diagrams.core.marks import Polyline, Region, xy
from duallyflat.diagrams.plot.objects.items import DASHES, Styling
from duallyflat.geometry import Array

_TICK = 0.07  # the height of a sample's tick, as a share of the panel's


def portrait_panel(
    atlas: Atlas, portrait: Portrait, shown: Sequence[tuple[Styling, Array]], rugs: Mapping[str, Array]
) -> Panel:
    """A lone member's label is the title. Members of one colour differ in their dashes."""
    is_alone = len(shown) == 1
    roles, members = [style.role for style, _ in shown], {}
    for place, (style, point) in enumerate(shown):
        label, earlier = "" if is_alone else style.label, roles[:place].count(style.role)
        dash = "solid" if is_alone else style.dash or DASHES[earlier % len(DASHES)]
        members[style.name] = Member(point, style.role, label, place, bool(label), dash)
    title = (shown[0][0].label or f"the {atlas.subject}") if is_alone else f"the {atlas.subject}s"
    panel = portrait.panel(title, members)
    # Solid bars would outweigh the chart.
    tinted = {name: replace(m, fill="tint") for name, m in panel.marks.items() if isinstance(m, Region)}
    ticks = {
        f"{name}.samples": Polyline(
            xy(rugs[name][:, None], (0, _TICK * panel.y.limits[1])), role=member.role, weight="thin"
        )
        for name, member in members.items()
        if name in rugs and panel.x.shown
    }
    return replace(panel, marks=panel.marks | tinted | ticks)
