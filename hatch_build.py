"""Installers compile a wheel's modules but not an editable install's, which would slow every start where Python
may not write bytecode, as in most containers."""

import compileall

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileEditable(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":
            compileall.compile_dir(f"{self.root}/src", quiet=1)
