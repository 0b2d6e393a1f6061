"""Builds the C kernel into the wheel where there is a compiler. Where there is none, the wheel is pure Python."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        script = runpy.run_path(str(Path(self.root, "scripts/build_kernel.py")))
        self._folder = tempfile.TemporaryDirectory()
        editable = version == "editable"
        library = Path(script["SOURCES"] if editable else self._folder.name, "kernel.lib")
        script["build"](library, script["find_compiler"]())
        if not library.exists():
            self.app.display_warning("There is no C compiler, so bytesaw will run in pure Python, which is slower.")
        elif not editable:
            # Nothing has checked the library against a manylinux or musllinux policy, so it claims neither.
            platform = next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
            build_data["force_include"][str(library)] = "bytesaw/kernel/kernel.lib"
            build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
