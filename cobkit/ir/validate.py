"""What an engine would fault on. The compiler, the assembler and lint all ask here."""

# native: code

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Engine, Opcode
from cobkit.cob.container import Cob
from cobkit.cob.instructions import ALL_BITS, AXES, executed, mnemonic
from cobkit.generated.decoder import BY_WORD, decode
from cobkit.generated.forms import FORMS, SPELLINGS
from cobkit.generated.opcodes import GET, POP_IMM, PUSH_IMM
from cobkit.generated.profiles import ENGINES
from cobkit.ir.cfg import Body, bodies_of, labelled_positions
from cobkit.ir.shapes import KILL

_BOUNDED_WORDS = {word for word, op in BY_WORD.items() if any(on.most_arguments for on in op.engines.values())}


class Violation(NamedTuple):
    rule: str
    position: int
    """The word index of the instruction."""
    message: str
    is_refused: bool = False
    """It stops a build, unless its script is marked `.unchecked`."""


def find_faults(cob: Cob, engine: Engine) -> Iterator[Violation]:
    sizes = {
        "piece": len(cob.piece_names),
        "script": len(cob.scripts),
        "sound": len(cob.sound_names),
        "static": cob.static_count,
        "axis": len(AXES),
    }
    bodies = bodies_of(cob, engine.name)
    shapes = {statement.shape for body in bodies for statement in body.distinct}
    has_bounded = any([not _BOUNDED_WORDS.isdisjoint(shape.skeleton) for shape in shapes])
    landings = labelled_positions(bodies)
    for body in bodies:
        yield from refusals(body, engine)
        sizes["local"] = body_slots(body)
        wrong = {(kind, index) for kind, index in body.references if not 0 <= index < sizes[kind]}
        if wrong or has_bounded:
            yield from _operand_faults(body, wrong, sizes, engine)
        if not body.targets <= landings:
            yield from _stray_jumps(body, landings, len(cob.code) // 4)
        if not body.is_regular:
            yield from _path_faults(body, engine)


def refusals(body: Body, engine: Engine) -> list[Violation]:
    """Opcodes that the engine lacks, whether they are reached or not, and too deep a stack."""
    faults = []
    if not body.is_regular:
        for position, statement in zip(body.positions, body.statements, strict=True):
            for offset in statement.shape.strange:
                opcode = BY_WORD.get(statement.words[offset])
                if opcode and opcode.engines and engine.name not in opcode.engines:
                    faults.append(_foreign(opcode, position + offset, engine))
    if engine.stack_limit and (fault := _overflow(body, engine)):
        faults.append(fault)
    return faults


def body_slots(body: Body) -> int:
    return [statement.shape.allocates for statement in body.statements].count(True)


def duplicate_message(name: str, engine: Engine) -> str:
    outcome = f"calls run the first, and {engine.title} itself runs the {engine.duplicate_binds}"
    return f"a second script is named '{name}'; {outcome}"


def describe(opcode: Opcode) -> str:
    """Its mnemonic, with the BOS that produces it."""
    keywords = [FORMS[form].keyword for form in SPELLINGS.get(opcode.name, ())]
    return f"'{keywords[0]}' ({opcode.name})" if keywords else opcode.name


def _foreign(opcode: Opcode, position: int, engine: Engine) -> Violation:
    rule = next((rule for name, rule in engine.foreign_rules.items() if name in opcode.engines), "")
    instead = executed(opcode.word, engine)
    outcome = f"would run it as {instead.name}" if instead else "would end the thread here"
    owners = " and ".join(f"{ENGINES[name].title} (--engine {name})" for name in opcode.engines)
    message = f"{engine.title} has no {describe(opcode)} and {outcome}; it is for {owners}"
    return Violation(rule or f"{engine.name}-unknown-opcode", position, message, is_refused=True)


def _overflow(body: Body, engine: Engine) -> Violation | None:
    if (
        body.is_regular
        and body_slots(body) + max([s.shape.peak for s in body.distinct], default=0) <= engine.stack_limit
    ):
        return None
    depths = {} if body.is_regular else body.stack_depths()[0]
    slots = 0
    needed = []
    for index, statement in enumerate(body.statements):
        slots += statement.shape.allocates
        needed.append(slots + depths.get(index, 0) + statement.shape.peak)
    if max(needed) <= engine.stack_limit:
        return None
    position = next(at for at, count in zip(body.positions, needed, strict=True) if count > engine.stack_limit)
    message = f"this script needs {max(needed)} stack slots, and {engine.title} gives a thread {engine.stack_limit}"
    return Violation(f"{engine.name}-stack-limit", position, message, is_refused=True)


def _operand_faults(
    body: Body, wrong: set[tuple[str, int]], sizes: dict[str, int], engine: Engine
) -> Iterator[Violation]:
    for position, statement in zip(body.positions, body.statements, strict=True):
        for node in statement.nodes:
            on_engine = node.opcode.engines.get(engine.name)
            most = on_engine.most_arguments if on_engine else None
            for kind, index in zip(node.opcode.inline, node.inline, strict=True):
                if (kind, index) in wrong:
                    rule = "invalid-call" if kind == "script" else "bad-operand"
                    yield Violation(
                        rule, position + node.offset, f"there is no {kind} {index}: only {sizes[kind]} exist"
                    )
                elif kind == "count" and most is not None and not 0 <= index <= most:
                    rule = f"{engine.name}-{node.opcode.name.lower().replace('_', '-')}"
                    message = f"{engine.title} has room for 0 to {most} arguments of {node.opcode.name}, not {index}"
                    yield Violation(rule, position + node.offset, message)


def _stray_jumps(body: Body, landings: set[int], code_end: int) -> Iterator[Violation]:
    for position, statement in zip(body.positions, body.statements, strict=True):
        if statement.target is not None and statement.target not in landings:
            where = "in the middle of a statement" if 0 <= statement.target < code_end else "outside the code"
            yield Violation("bad-jump", position + statement.nodes[-1].offset, f"word {statement.target} lies {where}")


def _path_faults(body: Body, engine: Engine) -> Iterator[Violation]:
    depths, disputed = body.stack_depths()
    underflow = f"{engine.name}-stack-underflow"
    for index, depth in sorted(depths.items()):
        position, statement = body.positions[index], body.statements[index]
        for offset in statement.shape.strange:
            if fault := _odd_word(statement.words[offset:], position + offset, engine):
                yield fault
        if statement.shape.needs > depth and statement.flow != KILL:
            node = next((n for n in statement.nodes if len(n.arguments) < len(n.opcode.pops)), statement.nodes[-1])
            rule = f"{engine.name}-get-arguments" if node.opcode is GET else underflow
            message = f"{node.opcode.name} takes more values than were pushed for it, so it removes a variable's slot"
            yield Violation(rule, position + node.offset, message)
    for index in sorted(set(disputed)):
        yield Violation(
            underflow, body.positions[index], "two paths meet here with different numbers of values pending"
        )


def _odd_word(words: tuple[int, ...], position: int, engine: Engine) -> Violation | None:
    word = words[0]
    opcode = decode(word)
    if opcode and len(words) <= len(opcode.inline):
        return Violation("malformed-cob", position, f"the script ends before the operands of {opcode.name}")
    if opcode in (PUSH_IMM, POP_IMM):
        message = f"the low bits of 0x{word & ALL_BITS:08X} name no constant, local or static"
        return Violation(f"{engine.name}-push-flags", position, message)
    if word in BY_WORD or executed(word, engine):
        return None
    message = f"{engine.title} has no instruction {mnemonic(word, opcode)} and would end the thread here"
    return Violation(f"{engine.name}-unknown-opcode", position, message)
