"""The commands and the manifest entry that render a setting."""

import json
import re

from duallyflat.explorer.state import State
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.config.shell import shell_command

_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+]?[0-9]+)?"


def snippets(setting: State, options: FigureOptions, format: str) -> dict[str, str]:
    name, look = setting.name, {"venue": options.venue, "width": options.width, "theme": options.look.theme}
    entry = [f"[assets.{name}]", f'topic = "{name}"', f'formats = ["{format}"]']
    entry += [f'{key} = "{text}"' for key, text in look.items()]
    if setting.given:
        entry.append(f"params = {{ {', '.join(f'{key} = {_toml(text)}' for key, text in setting.given)} }}")
    return {
        "figure": shell_command("figure", name, setting.given, look, f"{name}.{format}"),
        "video": shell_command("video", name, setting.given, {"theme": options.look.theme}),
        "manifest": "\n".join(entry) + "\n",
    }


def _toml(text: str) -> str:
    rows = [[part.strip() for part in row.split(",")] for row in text.split(";")]
    if not all(re.fullmatch(_NUMBER, part) for row in rows for part in row):
        return json.dumps(text, ensure_ascii=False)
    lists = [f"[{', '.join(row)}]" for row in rows]
    return f"[{', '.join(lists)}]" if len(rows) > 1 else lists[0] if len(rows[0]) > 1 else text
