PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test test-all lint browser bench images

demo: $(READY)
	$(BIN)/duallyflat build --quality m

test: lint browser
	$(BIN)/pytest -n auto --dist loadgroup

test-all: lint browser
	$(BIN)/pytest -n auto --dist loadgroup -m "slow or not slow"

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

browser:
	sh scripts/system-packages.sh --browser

bench: $(READY) browser
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/geometry.py
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/centroids.py
	$(BIN)/python benchmarks/builds.py
	$(BIN)/python benchmarks/videos.py
	$(BIN)/python benchmarks/own_scenes.py
	$(BIN)/python benchmarks/edits.py
	$(BIN)/python benchmarks/plots.py
	$(BIN)/python benchmarks/explorer.py

images: $(READY)
	$(BIN)/python docs/images/make.py

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.12")'
	sh scripts/system-packages.sh $(PYTHON)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[video,voice,cluster,dev]"
	touch $@
