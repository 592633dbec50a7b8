"""This module finds what may go differently in the real game, although the simulator shows no difference."""

from __future__ import annotations

from cobkit.generated.constants import ENGINE_PORTS
from cobkit.generated.opcodes import PLAY_SOUND
from cobkit.ir.lift import lift
from cobkit.loader import LoadedScript


def cautions_for(script: LoadedScript) -> tuple[str, ...]:
    """Returns a sentence for each thing that a person should check in the game."""
    ports = ENGINE_PORTS[script.engine.name]
    found = set()
    for function in lift(script.cob, script.engine).functions:
        for statement in function.statements:
            if statement.opcode is PLAY_SOUND:
                found.add("it plays sounds, so check that the game has each under its name, and how loud it is")
            for node in statement.nodes if statement.accesses_ports else ():
                number = node.arguments[0].value if node.opcode and node.opcode.access and node.arguments else None
                if number in ports and ports[number].name.endswith("_XZ"):
                    found.add("it packs x and z into one number, and the engine's Lua rounds the z of such a number")
    return tuple(sorted(found))
