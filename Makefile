PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench

demo: $(VENV)/.covey
	$(BIN)/covey demo table --out out

test: $(VENV)/.test
	$(BIN)/pytest -n auto --dist loadfile

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks

$(VENV)/.covey: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# One stamp per dependency group, so that each target installs only what it needs.
$(VENV)/.%: $(VENV)/.covey
	$(BIN)/python -m pip install --quiet --editable ".[all]" --group $*
	touch $@
