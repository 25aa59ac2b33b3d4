"""The commands and the manifest entry that render a setting."""

import json
import re
import shlex

from duallyflat.explorer.setting import Setting
from duallyflat.figures.venues import FigureOptions

_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+]?[0-9]+)?"


def snippets(setting: Setting, paper: FigureOptions, kind: str) -> dict[str, str]:
    name, look = setting.name, {"venue": paper.venue, "width": paper.width, "theme": paper.look.theme}
    params = [word for key, text in setting.given for word in ("-s", f"{key}={text}")]
    options = [word for key, text in look.items() for word in (f"--{key}", text)]
    entry = [f"[assets.{name}]", f'topic = "{name}"', f'formats = ["{kind}"]']
    entry += [f'{key} = "{text}"' for key, text in look.items()]
    if setting.given:
        entry.append(f"params = {{ {', '.join(f'{key} = {_toml(text)}' for key, text in setting.given)} }}")
    return {
        "figure": shlex.join(["duallyflat", "figure", name, *params, *options, "-o", f"{name}.{kind}"]),
        "video": shlex.join(["duallyflat", "video", name, *params, "--theme", paper.look.theme]),
        "manifest": "\n".join(entry) + "\n",
    }


def _toml(text: str) -> str:
    rows = [[part.strip() for part in row.split(",")] for row in text.split(";")]
    if not all(re.fullmatch(_NUMBER, part) for row in rows for part in row):
        return json.dumps(text, ensure_ascii=False)
    lists = [f"[{', '.join(row)}]" for row in rows]
    return f"[{', '.join(lists)}]" if len(rows) > 1 else lists[0] if len(rows[0]) > 1 else text
