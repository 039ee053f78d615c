PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test test-browsers lint bench

demo: .venv/installed
	$(BIN)/reportgen demo

# A third worker keeps two cores busy while the others wait for a browser or a command.
test: .venv/installed-test
	$(BIN)/python -m pytest -n 3 --dist worksteal

# Needs Debian's firefox-esr, webkit2gtk-driver and xvfb.
test-browsers: .venv/installed-test
	$(BIN)/python -m pytest -n 2 --browser firefox
	xvfb-run --auto-servernum $(BIN)/python -m pytest --browser webkit tests/render/test_in_webkit.py

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench .venv/evidently/installed
	$(BIN)/python benchmarks/speed.py --evidently .venv/evidently/bin/python
	$(BIN)/python benchmarks/entities.py
	$(BIN)/python benchmarks/answers.py
	$(BIN)/python benchmarks/trackers.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@ .venv/installed

# Evidently needs pandas<3, so it gets an environment of its own.
.venv/evidently/installed: | $(BIN)/python
	$(BIN)/python -m venv .venv/evidently
	.venv/evidently/bin/python -m pip install --quiet evidently 'pandas<3'
	touch $@
