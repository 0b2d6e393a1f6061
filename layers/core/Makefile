# Run by `sam build`. Needs neither Docker nor Python 3.13: the dependencies are Lambda's prebuilt wheels.
ROOT := $(dir $(lastword $(MAKEFILE_LIST)))../..
LAYER_FOR ?= lambda

.PHONY: build-CoreLayer

build-CoreLayer:
	$(MAKE) -C "$(ROOT)" .tools/layer-$(LAYER_FOR)/.done
	cp -R "$(ROOT)/.tools/layer-$(LAYER_FOR)/python" "$(ARTIFACTS_DIR)/python"
	cp -R bytesaw "$(ARTIFACTS_DIR)/python/bytesaw"
	find "$(ARTIFACTS_DIR)/python/bytesaw" -name __pycache__ -prune -exec rm -r {} +
