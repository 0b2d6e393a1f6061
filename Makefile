# Needs only python3 (3.11 or later) and make. Tools are installed under .tools/ and .venv/.
# Gives the path of the first of the commands $(1) whose version, `v`, passes the test $(2).
find_python = $(shell for python in $(1); do "$$python" -c \
	'import sys; v = sys.version_info[:2]; assert $(2); print(sys.executable)' 2>/dev/null && break; done)
PYTHON ?= python3 python3.14 python3.13 python3.12 python3.11
INTERPRETER := "$(or $(call find_python,$(PYTHON),v >= (3, 11)),$(error \
	bytesaw needs Python 3.11 or later, and found none as $(PYTHON). Install one, or set PYTHON to its path))"
# Lambda's version. It may be absent. A shim of pyenv's does not run unless its version is selected.
PYTHON_313 = $(call find_python,python3.13 "$${PYENV_ROOT:-$$HOME/.pyenv}"/versions/3.13*/bin/python,v == (3, 13))
UV := .tools/uv/bin/uv
BIN := .venv/bin
COMPILE = $(UV) pip compile --quiet --universal --no-header --no-annotate --python $(INTERPRETER) \
	--python-version 3.11
EMULATOR := .tools/sam/.done .tools/ministack/.done .tools/layer-host/.done
KERNEL := layers/core/bytesaw/kernel/kernel.lib
KERNEL_SOURCES := $(wildcard layers/core/bytesaw/kernel/*.[ch]) layers/core/bytesaw/kernel/sources.py scripts/build_kernel.py
BUILD_KERNEL = $(INTERPRETER) scripts/build_kernel.py $@

.PHONY: demo local seed test tools lint lock kernel sanitize

demo: $(BIN)/bytesaw $(KERNEL)
	$(BIN)/bytesaw demo

local: $(BIN)/bytesaw $(EMULATOR)
	$(BIN)/python -m scripts.local $(if $(FILE),"$(FILE)") $(if $(SETTINGS),--settings "$(SETTINGS)")

seed: $(BIN)/bytesaw .tools/ministack/.done
	$(BIN)/python -m scripts.seed

# Tests start hundreds of commands, which are quicker with bytecode. They also wait on servers, so a third worker helps.
test:
	@$(MAKE) --no-print-directory -j3 tools kernel
	$(BIN)/python -m compileall -q layers/core/bytesaw
	$(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder

tools: .venv/.dev $(EMULATOR) .tools/layer-lambda/.done .tools/zig/.done \
	$(if $(shell command -v npm),.tools/asl/.done) .tools/runtime/.done

kernel: $(KERNEL)

# Needs gcc. Python is not built with the sanitizer, so its runtime is preloaded and Python's leaks are ignored.
sanitize: SANITIZED = BYTESAW_KERNEL="$(CURDIR)/.tools/kernel/sanitized.lib" BYTESAW_PURE_PYTHON=0 \
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so)" ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc
sanitize: .venv/.dev .tools/kernel/sanitized.lib
	$(SANITIZED) $(BIN)/python -c 'from bytesaw import kernel; assert kernel.library(), "The library did not load."'
	$(SANITIZED) $(BIN)/pytest --capture=sys -n 2 tests/kernel

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: $(UV)
	$(COMPILE) pyproject.toml --group dev -o requirements/dev.txt
	$(COMPILE) pyproject.toml -c requirements/dev.txt -o layers/core/requirements.txt
	$(COMPILE) --group bench -c requirements/dev.txt -o requirements/bench.txt
	$(COMPILE) requirements/zig.in -o requirements/zig.txt
	$(COMPILE) requirements/runtime.in -o requirements/runtime.txt
	$(COMPILE) requirements/sam.in -o requirements/sam.txt
	$(COMPILE) requirements/ministack.in -o requirements/ministack.txt

$(UV):
	$(INTERPRETER) -m venv .tools/uv
	.tools/uv/bin/python -m pip install --quiet uv

$(BIN)/bytesaw: pyproject.toml requirements/dev.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(INTERPRETER) .venv
	$(UV) pip install --quiet --compile-bytecode --python .venv -c requirements/dev.txt -e .
	touch $@

.venv/.dev: $(BIN)/bytesaw
	$(UV) pip install --quiet --compile-bytecode --python .venv -r requirements/dev.txt
	touch $@

.venv/.bench: .venv/.dev requirements/bench.txt
	$(UV) pip install --quiet --compile-bytecode --python .venv -r requirements/bench.txt
	touch $@

$(KERNEL) .tools/kernel/host.lib .tools/kernel/native.lib: $(KERNEL_SOURCES)
	$(BUILD_KERNEL)

# Zig compiles for Lambda's processor and C library from any machine.
.tools/kernel/lambda.lib: $(KERNEL_SOURCES) .tools/zig/.done
	$(BUILD_KERNEL) .tools/zig/bin/python -m ziglang cc -target aarch64-linux-gnu.2.34 -s

.tools/kernel/sanitized.lib: $(KERNEL_SOURCES)
	$(BUILD_KERNEL) gcc -g -fsanitize=address,undefined -fno-sanitize-recover=all

# Each has its own environment: sam and ministack pin different versions of botocore.
.tools/sam/.done .tools/ministack/.done .tools/zig/.done: .tools/%/.done: requirements/%.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(INTERPRETER) $(@D)
	$(UV) pip sync --quiet --compile-bytecode --python $(@D) $<
	touch $@

# Lambda's own runtime client, on Python 3.13 and with nothing else beside it.
.tools/runtime/.done: requirements/runtime.txt | $(UV)
	@python="$(PYTHON_313)"; if [ -z "$$python" ]; then \
		echo "There is no Python 3.13, so the handlers will not be tested under Lambda's runtime." >&2; \
	else \
		$(UV) venv --quiet --allow-existing --python "$$python" $(@D) && $(UV) pip sync --quiet --python $(@D) $< \
		&& touch $@; \
	fi

.tools/asl/.done:
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(@D) asl-validator@4.0.0
	touch $@

# The layer's dependencies: `lambda` for AWS, `host` for the emulator, which runs functions on this machine's Python,
# and `native` for Lambda's Python on this machine's processor.
# Lambda cannot cache bytecode, so shipping it shortens every cold start.
.tools/layer-lambda/.done: WHEELS = --python-version 3.13 --python-platform aarch64-manylinux_2_28
.tools/layer-native/.done: WHEELS = --python-version 3.13
.tools/layer-lambda/.done .tools/layer-native/.done: LAYER_PYTHON = "$(or $(PYTHON_313),python3.13)"
.tools/layer-host/.done: LAYER_PYTHON = $(INTERPRETER)
.tools/layer-%/.done: layers/core/requirements.txt | $(UV)
	rm -rf $(@D)
	$(UV) pip install --quiet --python $(INTERPRETER) $(WHEELS) --only-binary :all: --no-deps \
		--target $(@D)/python -r $<
	rm -rf $(@D)/python/bin
	@$(LAYER_PYTHON) -m compileall -qq --invalidation-mode unchecked-hash $(@D)/python 2>/dev/null \
		|| echo $(LAYER_PYTHON) "did not compile the layer. It works without bytecode, but starts more slowly." >&2
	touch $@

# Needs Node.js as well. SUITES picks some of them: make bench SUITES=x12-speed
.PHONY: bench
bench: .venv/.bench $(KERNEL)
	npm install --silent --no-package-lock --prefix benchmarks/peers
	$(BIN)/python -m benchmarks $(SUITES)
