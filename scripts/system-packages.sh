#!/bin/sh
# Installs what Manim needs in order to be built, if any of it is missing. Usage: system-packages.sh PYTHON
set -eu
python=$1

has_headers() { pkg-config --exists cairo pangocairo 2>/dev/null; }
# Distributions package Python's own headers and its venv module apart from it.
has_python() {
    "$python" -c 'import ensurepip, os, sys, sysconfig
sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))' 2>/dev/null
}
has_headers && has_python && exit 0

version=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo

if command -v apt-get >/dev/null; then
    packages="pkg-config libcairo2-dev libpango1.0-dev"
    has_python || packages="$packages python$version-dev python$version-venv"
    install="$sudo apt-get update -q && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -q -y $packages"
elif command -v dnf >/dev/null; then
    packages="pkgconf-pkg-config cairo-devel pango-devel"
    has_python || packages="$packages python$version-devel"
    install="$sudo dnf install -y $packages"
elif command -v brew >/dev/null; then
    install="brew install pkgconf cairo pango"
else
    echo "Please install pkg-config and the headers of Cairo, Pango and Python, then run make again." >&2
    exit 1
fi

echo "Manim needs the Cairo, Pango and Python headers. Installing what is missing with:"
echo "  $install"
sh -c "$install"
