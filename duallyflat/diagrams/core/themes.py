"""One meaning for each colour: blue is the θ side and orange the η side, everywhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from duallyflat.errors import BadInput, unknown

Series = Literal[
    "series1", "series2", "series3", "series4", "series5"
]  # for a user's marks with no meaning of ours
Role = Literal["e", "m", "fisher", "gap", "cross", "ink", "muted", "grid", "background", Series]
SERIES: tuple[Role, ...] = get_args(Series)
Theme = dict[Role, str]
FONTS = ("modern", "times", "sans")  # those that come with matplotlib

# The dark accents are Okabe and Ito's; on white they are deepened to a contrast of 4.5.
THEMES: dict[str, Theme] = {
    "dark": {
        "e": "#56B4E9",
        "m": "#E69F00",
        "fisher": "#009E73",
        "gap": "#CC79A7",
        "cross": "#F0E442",
        "ink": "#F2F2F2",
        "muted": "#B8B8B8",
        "grid": "#646C7A",
        "background": "#101318",
        **dict(zip(SERIES, ("#FC786C", "#846CFC", "#00B4C0", "#F01884", "#A8A800"), strict=True)),
    },
    "light": {
        "e": "#0072B2",
        "m": "#B85C00",
        "fisher": "#00664B",
        "gap": "#86216F",
        "cross": "#5C4F00",
        "ink": "#1A1A1A",
        "muted": "#707070",
        "grid": "#8C929C",
        "background": "#FFFFFF",
        **dict(zip(SERIES, ("#E40C30", "#9054E4", "#007884", "#9C0C54", "#3C600C"), strict=True)),
    },
}


def theme_on(background: Sequence[float]) -> str:
    """The theme that can be read on a colour, given as red, green and blue from 0 to 1."""
    return (
        "dark" if 0.2126 * background[0] + 0.7152 * background[1] + 0.0722 * background[2] < 0.5 else "light"
    )


@dataclass(frozen=True)
class Look:
    """A theme, with any of its colours replaced."""

    theme: str
    colours: tuple[tuple[str, str], ...] = ()

    def palette(self) -> Theme:
        if self.theme.lower() not in THEMES:
            raise unknown("theme", self.theme, THEMES)
        palette = dict(THEMES[self.theme.lower()])
        for role, colour in self.colours:
            if role not in palette:
                raise unknown("colour role", role, palette)
            if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
                raise BadInput(f"the colour of {role} is {colour!r:.40}; write it as in '#56B4E9'")
            palette[role] = colour
        return palette
