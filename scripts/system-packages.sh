#!/bin/sh
# Installs system packages, if they are missing.
#   system-packages.sh PYTHON      what Manim needs in order to be built
#   system-packages.sh --browser   Chromium, in which the tests open the deck and the gallery
set -eu

has() { command -v "$1" >/dev/null; }
has_headers() { pkg-config --exists cairo pangocairo 2>/dev/null; }
# Distributions package Python's own headers and its venv module apart from it.
has_python() {
    "$1" -c 'import ensurepip, os, sys, sysconfig
sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))' 2>/dev/null
}

if [ "$1" = --browser ]; then
    # The same names as in tests/browser.py.
    for name in chromium chromium-browser google-chrome; do has $name && exit 0; done
    need="The tests need chromium or google-chrome on the PATH."
    apt=chromium dnf=chromium brew=
else
    has_headers && has_python "$1" && exit 0
    need="Manim needs pkg-config and the headers of Cairo, Pango and Python."
    apt="pkg-config libcairo2-dev libpango1.0-dev"
    dnf="pkgconf-pkg-config cairo-devel pango-devel"
    brew="pkgconf cairo pango"
    if ! has_python "$1"; then
        version=$("$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
        apt="$apt python$version-dev python$version-venv"
        dnf="$dnf python$version-devel"
    fi
fi

sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo

if has apt-get; then
    install="$sudo apt-get update -q && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -q -y $apt"
elif has dnf; then
    install="$sudo dnf install -y $dnf"
elif has brew && [ -n "$brew" ]; then
    install="brew install $brew"
else
    echo "$need Please install what is missing, then run make again." >&2
    exit 1
fi

echo "$need Installing what is missing with:"
echo "  $install"
sh -c "$install"
