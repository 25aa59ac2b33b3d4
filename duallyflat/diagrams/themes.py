"""One meaning for each colour: blue is the θ side and orange the η side, everywhere."""

from typing import Literal

from duallyflat.errors import unknown

Role = Literal["e", "m", "fisher", "gap", "cross", "ink", "muted", "grid", "background"]
Theme = dict[Role, str]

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
    },
}


def theme_named(name: str) -> Theme:
    if name.lower() not in THEMES:
        raise unknown("theme", name, THEMES)
    return THEMES[name.lower()]
