"""This module walks the clauses of a unit, and places the jumps of its scripts, branches and loops."""

# native: source

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, WARNING, Problem, raise_errors
from cobkit.base.light_typing import Any, Final, final
from cobkit.base.settings import DECOMPILED_MARK
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.blocks import NONE, SKIPPED
from cobkit.bos.clauses import (
    AssignClause,
    CallClause,
    Clause,
    DeclareClause,
    HeaderClause,
    IfClause,
    LabelClause,
    LoopClause,
    VerbatimClause,
    WordClause,
)
from cobkit.bos.program import UNCLOSED_SCRIPT
from cobkit.cob.container import DEFAULT_VERSION, PREFIXES
from cobkit.compiler.emitter import Emitter
from cobkit.compiler.object_code import Doubt, Quirk
from cobkit.compiler.variables import inner_variables
from cobkit.generated import opcodes
from cobkit.generated.profiles import DIALECTS

FALLTHROUGH = "__fallthrough"

_ALLOCATE: Final[Any] = opcodes.STACK_ALLOC.word
_JUMP: Final[Any] = opcodes.JUMP.word
_RETURN: Final[Any] = opcodes.RETURN.word
_RESULTS: Final[dict[str, tuple[Any, ...]]] = {
    "zero": (opcodes.PUSH_CONST.word, 0),
    "alloc": (_ALLOCATE,),
    "nothing": (),
}


def emit_program(emitter: Emitter) -> None:
    """Adds the code of all the clauses of the emitter's program."""
    _Control(emitter).run()


@final
class _Construct:
    """A construct is a script, if, else or loop that is still open."""

    def __init__(self, kind: str, clause: int, last: int, top: int) -> None:
        self.kind = kind
        self.clause = clause
        self.last = last
        self.top = top
        self.loop: _Construct | None = None
        """This is the innermost loop around it, or itself."""
        self.parent: _Construct | None = None
        """This frame has it as its whole body, with no brace between."""
        self.exits: list[int] = []
        """These operands of jumps wait for its end."""
        self.is_exited = False
        """One of those jumps can be reached."""
        self.continues: list[int] = []
        self.step: Clause | None = None
        self.early_end: int | None = None
        """Scriptor takes it to end here, where a construct inside it ends with no brace between."""


@final
class _Control:
    def __init__(self, emitter: Emitter) -> None:
        self._out = emitter
        self._at = emitter.reporter
        self._code = emitter.code
        self._clauses = emitter.program.clauses
        self._blocks = emitter.program.blocks
        self._last = self._blocks.last
        self._dialect = emitter.dialect
        self._faults = emitter.dialect.faults
        self._is_decompiled = emitter.program.text.inclusions[0].source.text.startswith(DECOMPILED_MARK)
        self._frames: list[_Construct] = []
        self._is_in_script = False
        self._awaits_body = False
        self._body_start = 0
        self._last_closed = NONE
        self._falls_through = False
        self._next_is_unchecked = False
        self._loose_end = NONE
        self._early_slots: dict[int, int] = {}
        """This counts the slots that are reserved before each clause, for the variables inside it."""
        self._hoisted: set[int] = set()

    def run(self) -> None:
        out, code, frames, last = self._out, self._code, self._frames, self._last
        for index, problem in self._blocks.problems:
            self._at.report_on(index, problem)
        if self._blocks.too_deep != NONE:
            raise_errors(self._at.diagnostics)
        origins = self._at.origins
        for index, clause in enumerate(self._clauses):
            self._at.clause = origins[len(code)] = index
            if isinstance(clause, (CallClause, AssignClause)):
                if not self._is_in_script:
                    self._warn_of_loose_code()
                    self._loose_end = index
                out.emit(clause)
            elif last[index] != SKIPPED:
                self._structure(clause)
            while frames and frames[-1].last <= index:
                self._close(frames.pop())
        if self._blocks.unclosed != NONE:
            self._unfinished(self._blocks.unclosed)
        self._add_lua_stubs()

    def _structure(self, clause: Clause) -> None:
        if isinstance(clause, WordClause):
            self._word(clause.text)
        elif isinstance(clause, (IfClause, LoopClause)):
            self._open_test(clause)
        elif isinstance(clause, HeaderClause):
            self._open_script(clause)
        elif isinstance(clause, DeclareClause):
            self._declare(clause)
        elif isinstance(clause, LabelClause):
            self._out.builder.label(clause.name)
            self._out.is_reached = True
        elif isinstance(clause, VerbatimClause) and self._out.verbatim(clause):
            self._mark_unchecked()

    def _word(self, text: str) -> None:
        if text == "{":
            self._awaits_body = False
        elif text in ("}", ";", "else"):
            return
        elif not self._is_in_script:
            self._error(f"'{text}' stands outside any script")
        elif text == "return":
            self._return(self._dialect.bare_return)
        elif text in ("break", "continue"):
            self._leave(text)
        elif text == FALLTHROUGH:
            self._falls_through = True

    def _declare(self, clause: DeclareClause) -> None:
        if clause.keyword == "var" and not self._is_in_script:
            self._error("'var' stands outside any script; for a variable that all scripts share, write 'static-var'")
            clause = DeclareClause("static-var", clause.names)
        self._out.declare(clause)
        if clause.keyword == "var" and self._at.clause not in self._hoisted:
            self._code += [_ALLOCATE] * len(clause.names)

    # Branches and loops

    def _push(self, kind: str, clause: int) -> _Construct:
        frame = _Construct(kind, clause, self._last[clause], len(self._code))
        if self._frames:
            frame.loop = self._frames[-1].loop
            frame.parent = self._frames[-1] if self._awaits_body else None
        self._frames.append(frame)
        self._awaits_body = True
        return frame

    def _open_test(self, clause: IfClause | LoopClause) -> None:
        out, index = self._out, self._at.clause
        if not self._is_in_script:
            self._warn_of_loose_code()
        if index in self._early_slots:
            self._code += [_ALLOCATE] * self._early_slots[index]
        if isinstance(clause, LoopClause) and clause.first:
            out.emit(clause.first)
        frame = self._push("if" if isinstance(clause, IfClause) else "loop", index)
        if isinstance(clause, LoopClause):
            frame.loop, frame.step = frame, clause.step
        out.emit(clause)
        frame.exits.append(len(self._code) - 1)
        frame.is_exited = out.is_reached

    def _jump(self, target: int = 0) -> int:
        self._code += (_JUMP, target)
        self._out.is_reached = False
        return len(self._code) - 1

    def _leave(self, keyword: str) -> None:
        loop = self._frames[-1].loop
        if loop is None:
            self._error(f"'{keyword}' stands outside any loop")
        elif keyword == "break":
            loop.is_exited |= self._out.is_reached
            loop.exits.append(self._jump())
        else:
            operand = self._jump(loop.top)
            if loop.step:
                self._doubt_fault("continue_skips_step", self._at.clause)
                if "continue_skips_step" not in self._faults:
                    loop.continues.append(operand)

    def _close(self, frame: _Construct) -> None:
        self._awaits_body = False
        following = frame.last + 1
        if frame.kind == "script":
            self._close_script(frame)
        elif frame.kind == "if" and self._is_word(following, "else") and self._last[following] != SKIPPED:
            other = self._push("else", following)
            other.parent, other.is_exited = frame.parent, self._out.is_reached
            self._at.origins[len(self._code)] = following
            other.exits.append(self._jump())
            self._patch_jumps(frame)
        else:
            if frame.kind == "loop":
                self._close_loop(frame)
            self._patch_jumps(frame)
        self._last_closed = frame.last

    def _close_loop(self, loop: _Construct) -> None:
        code = self._code
        for operand in loop.continues:
            code[operand] = len(code)
        if loop.step:
            closing = self._at.clause
            self._at.clause = self._at.origins[len(code)] = loop.clause
            self._out.emit(loop.step)
            self._at.clause = self._at.origins[len(code)] = closing
        self._jump(loop.top)
        if "jumps_by_depth" not in self._faults:
            return
        # Scriptor writes the tops of all loops at this brace depth after the first jump that closes one.
        if loop.top < 0:
            code.pop()
            return
        outer = loop.parent
        while outer and outer.top >= 0:
            if outer.kind == "loop":
                code.append(outer.top)
                outer.top = -1
            outer = outer.parent

    def _patch_jumps(self, frame: _Construct) -> None:
        """Points the jumps out of a construct here."""
        code = self._code
        end = len(code)
        if frame.early_end is not None and frame.early_end != end:
            self._doubt_fault("jumps_by_depth", frame.clause)
            if "jumps_by_depth" in self._faults:
                end = frame.early_end
        for operand in frame.exits:
            code[operand] = end
        self._out.is_reached |= frame.is_exited
        outer = frame.parent
        if frame.kind == "else" or outer is None or outer.kind == "else":
            return
        while outer and outer.kind != "script" and outer.early_end is None:
            if outer.kind != "else":
                outer.early_end = end
            outer = outer.parent

    # Scripts

    def _open_script(self, header: HeaderClause) -> None:
        out, index = self._out, self._at.clause
        self._begin_script(header.name)
        self._push("script", index)
        self._is_in_script = True
        self._falls_through = False
        if self._next_is_unchecked:
            self._mark_unchecked()
        if header.parameters:
            self._declare(DeclareClause("var", header.parameters))
        self._body_start = len(self._code)
        if self._blocks.has_inner_declaration and not out.scope.is_lenient:
            self._plan_slots(index)

    def _begin_script(self, name: str) -> None:
        out = self._out
        out.builder.begin_script(name, out.engine)
        out.scope.enter(out.scope.table.declare("script", name, self._at.clause).number)
        out.is_reached = True

    def _plan_slots(self, header: int) -> None:
        """Moves the slots of misplaced variables, and of their neighbours, before the statement that they are in."""
        variables = inner_variables(self._clauses, self._last, header, self._out.names_in)
        statements = set()
        for variable in variables:
            # Decompiled text has to give back its binary, faults and all.
            is_from_binary = self._is_decompiled and variable.names[0].startswith(PREFIXES["local"] + "_")
            if variable.is_misplaced and not is_from_binary:
                self._doubt_fault("allocates_in_place", variable.clause)
                statements.add(variable.outermost)
        for variable in variables if "allocates_in_place" not in self._faults else []:
            if variable.outermost in statements:
                self._hoisted.add(variable.clause)
                count = self._early_slots.get(variable.outermost, 0)
                self._early_slots[variable.outermost] = count + len(variable.names)

    def _mark_unchecked(self) -> None:
        """Outside a script, the marker holds up to the end of the next one."""
        out = self._out
        self._next_is_unchecked = not self._is_in_script
        if self._is_in_script or not out.builder.scripts:
            out.builder.unchecked.add(len(out.builder.scripts) - 1)
        out.set_unchecked(True)

    def _close_script(self, script: _Construct) -> None:
        out, code = self._out, self._code
        is_empty = len(code) == self._body_start
        if is_empty and "empty_script_drops_slots" in self._faults:
            del code[script.top :]
            self._at.origins.pop(self._body_start, None)
            self._at.origins[len(code)] = script.clause
        if not self._falls_through:
            adds = self._adds_return(self._dialect, script)
            if out.is_reached and code and code[-1] == _RETURN:
                others = [name for name, other in DIALECTS.items() if self._adds_return(other, script) != adds]
                self._doubt("empty_script" if is_empty else "final_return", self._at.clause, others)
            if adds:
                self._return(self._dialect.final_return)
        if out.scope.is_lenient:
            out.set_unchecked(False)
        out.scope.enter(NONE)
        self._is_in_script = False

    def _adds_return(self, dialect: Dialect, script: _Construct) -> bool:
        code, rule = self._code, dialect.adds_return
        if not code or code[-1] != _RETURN:
            return True
        if rule == "unless_file_ends_in_one":
            return False
        if len(code) == script.top:
            return True
        if rule == "unless_last_statement_is_one":
            return self._last_closed >= script.last - 1 or self._is_word(script.last - 1, ";")
        return rule == "if_reached" and self._out.is_reached

    def _return(self, by_version: dict[int, str]) -> None:
        self._code += (*_RESULTS[by_version.get(self._out.version, by_version[DEFAULT_VERSION])], _RETURN)
        self._out.is_reached = False

    def _add_lua_stubs(self) -> None:
        """Lets each call of a Lua function name a script that stands for it, and adds that script if it is missing."""
        out = self._out
        prefix = out.engine.lua_prefix
        for position, name in out.lua_calls:
            script = out.scope.table.find(name, ("script",))
            if not name.startswith(prefix) and not (script and self._is_decompiled):
                name = prefix + name
            if not out.scope.table.find(name, ("script",)):
                self._at.clause = self._at.origins[len(self._code)] = self._at.clause_at(position)
                self._begin_script(name)
                self._return(self._dialect.final_return)
            out.builder.refer(position, "script", name)

    # Problems

    def _warn_of_loose_code(self) -> None:
        if not self._frames and (self._at.clause == 0 or self._loose_end != self._at.clause - 1):
            message = "this stands outside any script, so nothing runs it; move it into Create"
            self._out.report(Problem(WARNING, "outside-script", message))

    def _unfinished(self, clause: int) -> None:
        self._at.clause = clause
        if "open_ending" in self._faults:
            self._doubt_fault("open_ending", clause)
        elif not self._out.program.has_syntax_errors:
            self._out.report(UNCLOSED_SCRIPT)

    def _doubt_fault(self, fault: Quirk, clause: int) -> None:
        others = [name for name, other in DIALECTS.items() if (fault in other.faults) != (fault in self._faults)]
        self._doubt(fault, clause, others)

    def _doubt(self, quirk: Quirk, clause: int, dialects: list[str]) -> None:
        self._out.doubts.append(Doubt(clause, self._out.target, None, quirk, tuple(dialects)))

    def _is_word(self, index: int, text: str) -> bool:
        clause = self._clauses[index] if index < len(self._clauses) else None
        return isinstance(clause, WordClause) and clause.text == text

    def _error(self, message: str) -> None:
        self._out.report(Problem(ERROR, "", message))
