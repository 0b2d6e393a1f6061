# Needs only python3 (3.11 or later) and make. Tools are installed under .tools/ and .venv/.
PYTHON ?= python3
UV := .tools/uv/bin/uv
BIN := .venv/bin
INTERPRETER = $(shell $(PYTHON) -c 'import sys; print(sys.executable)')

.PHONY: demo test lint lock

demo: $(BIN)/bytesaw
	$(BIN)/bytesaw demo

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: $(UV)
	$(UV) pip compile --quiet --universal --no-header --no-annotate --python $(INTERPRETER) \
		--python-version 3.11 pyproject.toml --group dev -o requirements/dev.txt

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv

$(BIN)/bytesaw: pyproject.toml requirements/dev.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(INTERPRETER) .venv
	$(UV) pip install --quiet --compile-bytecode --python .venv -c requirements/dev.txt -e .
	touch $@

.venv/.dev: $(BIN)/bytesaw
	$(UV) pip install --quiet --compile-bytecode --python .venv -r requirements/dev.txt
	touch $@
