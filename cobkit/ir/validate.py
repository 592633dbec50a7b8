"""This module finds what an engine would fault on. The compiler, the assembler and lint all ask here."""

# native: code

from __future__ import annotations

from cobkit.base.spec_types import Engine, Opcode
from cobkit.cob.constants import owners_of
from cobkit.cob.decoder import FATAL, FOREIGN, INNER_REFERENCE, ODD, UNPORTABLE
from cobkit.cob.instructions import ALL_BITS, AXES, executed, mnemonic
from cobkit.generated.decoder import BY_WORD, decode
from cobkit.generated.opcodes import GET, POP_IMM, PUSH_IMM
from cobkit.ir.cfg import stack_depths
from cobkit.ir.nodes import Expr, Function, Module, Statement


class Violation:
    """A Violation is an instruction that the engine cannot run as it was meant."""

    def __init__(self, rule: str, position: int, message: str, is_refused: bool = False) -> None:
        self.rule = rule
        self.position = position
        self.message = message
        self.is_refused = is_refused
        """It stops a build, unless its script is marked `.unchecked`."""


def validate(module: Module) -> list[Violation]:
    """Returns all that the engine would fault on, function by function."""
    cob, engine = module.cob, module.engine
    sizes = {
        "piece": len(cob.piece_names),
        "script": len(cob.scripts),
        "sound": len(cob.sound_names),
        "static": cob.static_count,
        "axis": len(AXES),
    }
    found: list[Violation] = []
    for function in module.functions:
        found += refusals(function, engine)
        sizes["local"] = function.allocations
        for statement in function.statements:
            if statement.op.references or statement.traits & (INNER_REFERENCE | UNPORTABLE):
                _check_operands(statement, sizes, found)
        if not function.targets <= module.labels:
            found += _stray_jumps(function, module)
        if not function.is_regular:
            found += _path_faults(function, engine)
    return found


def refusals(function: Function, engine: Engine) -> list[Violation]:
    """Returns the faults that stop a build: opcodes that the engine lacks, reached or not, and too deep a stack."""
    found: list[Violation] = []
    if function.traits & FOREIGN:
        for statement in function.statements:
            for node in _strange(statement):
                opcode = BY_WORD.get(node.op.word)
                if opcode and opcode.engines and engine.name not in opcode.engines:
                    found.append(_foreign(opcode, node.position, engine))
    if engine.stack_limit and (fault := _overflow(function, engine)):
        found.append(fault)
    return found


def duplicate_message(name: str, engine: Engine) -> str:
    """Returns the message for a second script with the same name."""
    outcome = f"calls run the first, and {engine.title} itself runs the {engine.duplicate_binds}"
    return f"a second script is named '{name}'; {outcome}"


def describe(opcode: Opcode) -> str:
    """Returns the name of an opcode for a message, with the BOS that produces it."""
    from cobkit.generated.forms import FORMS, SPELLINGS

    keywords = [FORMS[form].keyword for form in SPELLINGS.get(opcode.name, ())]
    return f"'{keywords[0]}' ({opcode.name})" if keywords else opcode.name


def _strange(statement: Statement) -> list[Expr]:
    """Returns the instructions that the engine lacks, misreads or finds cut short."""
    if not statement.traits & (FOREIGN | ODD):
        return []
    return [node for node in statement.nodes if node.op.traits & (FOREIGN | ODD)]


def _foreign(opcode: Opcode, position: int, engine: Engine) -> Violation:
    rule = next((rule for name, rule in engine.foreign_rules.items() if name in opcode.engines), "")
    instead = executed(opcode.word, engine)
    outcome = f"would run it as {instead.name}" if instead else "would end the thread here"
    message = f"{engine.title} has no {describe(opcode)} and {outcome}; {owners_of(opcode, engine)}"
    return Violation(rule or f"{engine.family}-unknown-opcode", position, message, is_refused=True)


def _overflow(function: Function, engine: Engine) -> Violation | None:
    depths = {} if function.is_regular else stack_depths(function)[0]
    limit = engine.stack_limit
    slots = most = 0
    position = -1
    for index, statement in enumerate(function.statements):
        if statement.op.allocates and not statement.traits & FATAL:
            slots += 1
        needed = slots + statement.peak + (depths.get(index, 0) if depths else 0)
        most = max(most, needed)
        if needed > limit and position < 0:
            position = statement.position
    if position < 0:
        return None
    message = f"this script needs {most} stack slots, and {engine.title} gives a thread {limit}"
    return Violation(f"{engine.family}-stack-limit", position, message, is_refused=True)


def _check_operands(statement: Statement, sizes: dict[str, int], found: list[Violation]) -> None:
    words = statement.code
    at = statement.position if statement.traits & INNER_REFERENCE else statement.last
    while at <= statement.last:
        op = statement.op_at(at)
        for offset, kind in op.references:
            index = words[at + offset]
            if not 0 <= index < sizes[kind]:
                rule = "invalid-call" if kind == "script" else "bad-operand"
                found.append(Violation(rule, at, f"there is no {kind} {index}: only {sizes[kind]} exist"))
        if op.count_at and op.traits & UNPORTABLE:
            engine, count = statement.decoder.engine, words[at + op.count_at]
            behaviour = op.opcode.engines.get(engine.name)
            most = behaviour.most_arguments if behaviour else None
            if most is not None and not 0 <= count <= most:
                message = f"{engine.title} has room for 0 to {most} arguments of {op.name}, not {count}"
                found.append(Violation(f"{engine.family}-{op.name.lower().replace('_', '-')}", at, message))
        at += op.size


def _stray_jumps(function: Function, module: Module) -> list[Violation]:
    found: list[Violation] = []
    for statement in function.statements:
        if statement.target is not None and statement.target not in module.labels:
            where = "in the middle of a statement" if 0 <= statement.target < len(module.words) else "outside the code"
            found.append(Violation("bad-jump", statement.last, f"word {statement.target} lies {where}"))
    return found


def _path_faults(function: Function, engine: Engine) -> list[Violation]:
    depths, disputed = stack_depths(function)
    underflow = f"{engine.family}-stack-underflow"
    found: list[Violation] = []
    for index in sorted(depths):
        statement = function.statements[index]
        for node in _strange(statement):
            if fault := _odd_word(statement.words[node.position - statement.position :], node.position, engine):
                found.append(fault)
        if statement.needs > depths[index] and not statement.traits & FATAL:
            node = next((n for n in statement.nodes if len(n.arguments) < len(n.op.kinds)), statement.nodes[-1])
            rule = f"{engine.family}-get-arguments" if node.opcode is GET else underflow
            message = f"{node.op.name} takes more values than were pushed for it, so it removes a variable's slot"
            found.append(Violation(rule, node.position, message))
    for index in sorted(set(disputed)):
        message = "two paths meet here with different numbers of values pending"
        found.append(Violation(underflow, function.statements[index].position, message))
    return found


def _odd_word(words: tuple[int, ...], position: int, engine: Engine) -> Violation | None:
    word = words[0]
    opcode = decode(word)
    if opcode and len(words) <= len(opcode.inline):
        return Violation("malformed-cob", position, f"the script ends before the operands of {opcode.name}")
    if opcode is PUSH_IMM or opcode is POP_IMM:
        message = f"the low bits of 0x{word & ALL_BITS:08X} name no constant, local or static"
        return Violation(f"{engine.family}-push-flags", position, message)
    if word in BY_WORD or executed(word, engine):
        return None
    message = f"{engine.title} has no instruction {mnemonic(word, opcode)} and would end the thread here"
    return Violation(f"{engine.family}-unknown-opcode", position, message)
