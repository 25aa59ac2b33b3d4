"""A rendered file, as Python code and notebooks see it."""

import base64
import html
from dataclasses import dataclass
from pathlib import Path

_LARGEST_EMBEDDED = 50_000_000  # bytes
_VIDEO = '<video src="{}" controls style="width: 100%; max-width: 960px"></video>'
_IMAGE = '<img src="{}" alt="a rendered scene" style="max-width: min(100%, 960px)">'
_PLAYERS = {
    ".mp4": ("video/mp4", _VIDEO),
    ".webm": ("video/webm", _VIDEO),
    ".gif": ("image/gif", _IMAGE),
    ".png": ("image/png", _IMAGE),
}


@dataclass(frozen=True)
class Rendered:
    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__

    def _repr_html_(self) -> str | None:
        """The file is embedded, since a notebook's server may not serve its folder."""
        if self.path.suffix.lower() not in _PLAYERS:
            return None
        if self.path.stat().st_size > _LARGEST_EMBEDDED:
            return f"<code>{html.escape(str(self))}</code> is too large to show here; lower the quality."
        media, player = _PLAYERS[self.path.suffix.lower()]
        return player.format(f"data:{media};base64,{base64.b64encode(self.path.read_bytes()).decode()}")
