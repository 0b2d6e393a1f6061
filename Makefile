# Needs only python3 (3.11 or later) and make. Tools are installed under .tools/ and .venv/.
PYTHON ?= python3
UV := .tools/uv/bin/uv
BIN := .venv/bin
INTERPRETER = $(shell $(PYTHON) -c 'import sys; print(sys.executable)')
COMPILE = $(UV) pip compile --quiet --universal --no-header --no-annotate --python $(INTERPRETER) \
	--python-version 3.11
EMULATOR := .tools/sam/.done .tools/ministack/.done .tools/layer-host/.done

.PHONY: demo local seed test tools lint lock

demo: $(BIN)/bytesaw
	$(BIN)/bytesaw demo

local: $(BIN)/bytesaw $(EMULATOR)
	$(BIN)/python -m scripts.local $(if $(FILE),"$(FILE)") $(if $(SETTINGS),--settings "$(SETTINGS)")

seed: $(BIN)/bytesaw .tools/ministack/.done
	$(BIN)/python -m scripts.seed

test: tools
	$(BIN)/pytest

tools: .venv/.dev $(EMULATOR) .tools/layer-lambda/.done $(if $(shell command -v npm),.tools/asl/.done)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: $(UV)
	$(COMPILE) pyproject.toml --group dev -o requirements/dev.txt
	$(COMPILE) pyproject.toml --group lambda -c requirements/dev.txt -o layers/core/requirements.txt
	$(COMPILE) requirements/sam.in -o requirements/sam.txt
	$(COMPILE) requirements/ministack.in -o requirements/ministack.txt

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

# These two pin different versions of botocore, so each has its own environment.
.tools/sam/.done .tools/ministack/.done: .tools/%/.done: requirements/%.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(INTERPRETER) $(@D)
	$(UV) pip sync --quiet --compile-bytecode --python $(@D) $<
	touch $@

.tools/asl/.done:
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(@D) asl-validator@4.0.0
	touch $@

# The layer's dependencies: for Lambda, and for the emulator, which runs functions on this machine's Python.
# Lambda cannot cache bytecode, so shipping it shortens every cold start.
.tools/layer-lambda/.done: WHEELS = --python-version 3.13 --python-platform aarch64-manylinux_2_28
.tools/layer-lambda/.done: LAYER_PYTHON = python3.13
.tools/layer-host/.done: LAYER_PYTHON = $(INTERPRETER)
.tools/layer-%/.done: layers/core/requirements.txt | $(UV)
	rm -rf $(@D)
	$(UV) pip install --quiet --python $(INTERPRETER) $(WHEELS) --only-binary :all: --no-deps \
		--target $(@D)/python -r $<
	rm -rf $(@D)/python/bin
	@$(LAYER_PYTHON) -m compileall -qq --invalidation-mode unchecked-hash $(@D)/python 2>/dev/null \
		|| echo "$(LAYER_PYTHON) did not compile the layer. It works without bytecode, but starts more slowly." >&2
	touch $@

# Needs Node.js as well. SUITES picks some of them: make bench SUITES=x12-speed
.PHONY: bench
bench: .venv/.dev
	npm install --silent --no-package-lock --prefix benchmarks/peers
	$(BIN)/python -m benchmarks $(SUITES)
