# Run by `sam build`. Needs neither Docker nor Python 3.13: the dependencies are Lambda's prebuilt wheels.
# make's own functions would split this file's path at a space. Older versions put a space before it.
ROOT := $(shell echo "$(MAKEFILE_LIST)" | sed 's/^ //; s/Makefile$$//')../..
LAYER_FOR ?= lambda
KERNEL := $(ROOT)/.tools/kernel/$(LAYER_FOR).lib

.PHONY: build-CoreLayer

build-CoreLayer:
	$(MAKE) -C "$(ROOT)" .tools/layer-$(LAYER_FOR)/.done .tools/kernel/$(LAYER_FOR).lib
	cp -R "$(ROOT)/.tools/layer-$(LAYER_FOR)/python" "$(ARTIFACTS_DIR)/python"
	cp -R bytesaw "$(ARTIFACTS_DIR)/python/bytesaw"
	find "$(ARTIFACTS_DIR)/python/bytesaw" -name __pycache__ -prune -exec rm -r {} +
	rm -f "$(ARTIFACTS_DIR)/python/bytesaw/kernel/kernel.lib"
# Only the emulator's layer may lack the kernel, on a machine with no compiler.
	cp "$(KERNEL)" "$(ARTIFACTS_DIR)/python/bytesaw/kernel/kernel.lib" || [ "$(LAYER_FOR)" = host ]
# Lambda cannot cache bytecode. Without Python 3.13 here, the layer only starts a little more slowly.
	python3.13 -m compileall -qq --invalidation-mode unchecked-hash "$(ARTIFACTS_DIR)/python/bytesaw" 2>/dev/null || true
