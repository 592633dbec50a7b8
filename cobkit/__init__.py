"""A toolchain for the unit scripts of Total Annihilation, TA: Kingdoms and Spring/Recoil.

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

__version__ = "0.1.1"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cobkit.api import Built, assemble, compile_file, compile_text, decompile, disassemble, load, roundtrip
    from cobkit.cob.container import Cob, Script
    from cobkit.cob.instructions import Instruction
    from cobkit.diagnostics import CobkitError, Diagnostic, Span
    from cobkit.game_api import format_source, lint_paths, verify_paths
    from cobkit.generated.constants import PORTS
    from cobkit.generated.opcodes import OPCODES
    from cobkit.project.survey import Verdict
    from cobkit.roundtrips import RoundTrip
    from cobkit.settings import Settings
    from cobkit.spec import Opcode, Port

__all__ = [
    "OPCODES",
    "PORTS",
    "Built",
    "Cob",
    "CobkitError",
    "Diagnostic",
    "Instruction",
    "Opcode",
    "Port",
    "RoundTrip",
    "Script",
    "Settings",
    "Span",
    "Verdict",
    "assemble",
    "compile_file",
    "compile_text",
    "decompile",
    "disassemble",
    "format_source",
    "lint_paths",
    "load",
    "roundtrip",
    "verify_paths",
]

# Searched in this order, the lightest first.
_HOMES = (
    "api",
    "diagnostics",
    "spec",
    "cob.container",
    "cob.instructions",
    "generated.opcodes",
    "generated.constants",
    "game_api",
    "roundtrips",
    "project.survey",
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
