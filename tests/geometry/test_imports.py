"""What importing the geometry loads."""

import subprocess
import sys


def test_importing_loads_no_drawing_or_algebra_library():
    code = "import sys, duallyflat.geometry; print(*{'matplotlib', 'manim', 'sympy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_importing_does_not_load_the_curved_models():
    code = "import sys, duallyflat.geometry; sys.exit(any('curved' in name for name in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
