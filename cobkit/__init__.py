"""cobkit is a toolchain for the unit scripts of Total Annihilation, TA: Kingdoms and Spring/Recoil.

The names in `__all__` are the public API; docs/library.md describes them. Each is imported on first use,
so that a command pays only for what it needs.
"""

from __future__ import annotations

import os
from importlib import import_module

# In a checkout, the generated package stands apart from the handwritten one.
_generated = os.path.join(os.path.dirname(__path__[0]), "generated", "cobkit")
if os.path.isdir(_generated):
    __path__.append(_generated)

__version__ = "0.3.2"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cobkit.api import (
        Built,
        assemble,
        compile_file,
        compile_text,
        decompile,
        disassemble,
        format_source,
        lint_paths,
        load,
        parse,
        roundtrip,
        verify_paths,
    )
    from cobkit.base.diagnostics import CobkitError, Diagnostic, Span
    from cobkit.base.settings import Settings
    from cobkit.base.spec_types import Opcode, Port
    from cobkit.bos.edits import EditError
    from cobkit.bos.visitor import Visitor
    from cobkit.cob.container import Cob, Script
    from cobkit.cob.instructions import Instruction
    from cobkit.decompiler.roundtrip import RoundTrip
    from cobkit.editing.document import Document
    from cobkit.generated.constants import PORTS
    from cobkit.generated.opcodes import OPCODES
    from cobkit.project.verify.driver import Verdict

__all__ = [
    "OPCODES",
    "PORTS",
    "Built",
    "Cob",
    "CobkitError",
    "Diagnostic",
    "Document",
    "EditError",
    "Instruction",
    "Opcode",
    "Port",
    "RoundTrip",
    "Script",
    "Settings",
    "Span",
    "Verdict",
    "Visitor",
    "assemble",
    "compile_file",
    "compile_text",
    "decompile",
    "disassemble",
    "format_source",
    "lint_paths",
    "load",
    "parse",
    "roundtrip",
    "verify_paths",
]

# Searched in this order, the lightest first.
_HOMES = (
    "api",
    "base.diagnostics",
    "base.spec_types",
    "cob.container",
    "cob.instructions",
    "generated.opcodes",
    "generated.constants",
    "decompiler.roundtrip",
    "bos.edits",
    "bos.visitor",
    "editing.document",
    "project.verify.driver",
)

if not TYPE_CHECKING:

    def __getattr__(name):
        for home in _HOMES if name in __all__ else ():
            module = import_module(f"cobkit.{home}")
            if hasattr(module, name):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'cobkit' has no attribute '{name}'")

    def __dir__():
        return sorted({*globals(), *__all__})
