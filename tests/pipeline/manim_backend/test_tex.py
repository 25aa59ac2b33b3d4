"""What a user is told when TeX fails in their own scene."""

import re
import sys

import manim as m
import pytest

from duallyflat.pipeline.manim_backend import tex

pytestmark = pytest.mark.usefixtures("in_empty_folder")

UNDEFINED = "! Undefined control sequence.\nl.8 x + \\nope\n               ^2\nHere is how much"
IN_ALIGN = "! Undefined control sequence.\n<argument>  x+\\nope \n            ^2 \nl.4 \\end{align*}\n"
NO_PACKAGE = "! LaTeX Error: File `nope.sty' not found.\n\nType X to quit\n! Emergency stop.\n"


@pytest.mark.parametrize(
    ("log", "words"),
    [
        (None, "the program `latex`, which is not on the PATH; install"),
        ("", "the program `dvisvgm`"),
        (UNDEFINED, "TeX: Undefined control sequence, at `x + \\nope`"),
        (IN_ALIGN, "TeX: Undefined control sequence, at `x+\\nope`"),
        (NO_PACKAGE, "TeX: LaTeX Error: File `nope.sty' not found"),
    ],
)
def test_tex_errors_name_their_cause(log, words, tmp_path, monkeypatch):
    if log is not None:
        code = f"import sys; open(sys.argv[-1][:-3] + 'log', 'w').write({log!r}); sys.exit({bool(log)})"
        (tmp_path / "latex").write_text(f"#!{sys.executable}\n{code}")
        (tmp_path / "latex").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("compile_tex", "convert_to_svg"):  # so that they are put back
        monkeypatch.setattr(tex.tex_file_writing, name, getattr(tex.tex_file_writing, name))
    tex.explain_tex_errors()
    private = m.tempconfig({"tex_dir": str(tmp_path / "tex")})
    with private, pytest.raises((ValueError, FileNotFoundError), match=re.escape(words)):
        m.MathTex(r"x + \nope^2")
