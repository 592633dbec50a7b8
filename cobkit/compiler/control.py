"""Pairs up scripts, braces, branches and loops, and places their jumps."""

# native: source

from __future__ import annotations

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, WARNING, Problem, raise_errors
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.syntax import FOREIGN_ELSE_IFS, Action, Assign, Clause, Declare, Header, If, Label, Loop, Verbatim, Word
from cobkit.cob.container import DEFAULT_VERSION
from cobkit.compiler.dialect_check import difference
from cobkit.compiler.emitter import Emitter
from cobkit.compiler.scope import Symbol
from cobkit.generated import opcodes
from cobkit.generated.profiles import DIALECTS

FALLTHROUGH = "__fallthrough"

_JUMP = opcodes.JUMP.word
_RETURN = opcodes.RETURN.word
_RESULTS = {"zero": (opcodes.PUSH_CONST.word, 0), "alloc": (opcodes.STACK_ALLOC.word,), "nothing": ()}


class _Frame:
    """A construct that is still open: a block, script, if, else or loop."""

    __slots__ = (
        "around",
        "around_loop",
        "clause",
        "continues",
        "early_end",
        "exits",
        "is_exited",
        "kind",
        "loop",
        "step",
        "top",
    )

    def __init__(self, kind: str, clause: int, loop: _Frame | None, top: int = 0) -> None:
        self.kind = kind
        self.clause = clause
        self.loop = loop
        """The innermost one around it, or itself."""
        self.around: _Frame | None = None
        """The nearest if or loop outside it, with no brace between."""
        self.around_loop: _Frame | None = None
        self.top = top
        self.exits: list[int] = []
        """Jump operands that await its end."""
        self.is_exited = False
        """One of those jumps can be reached."""
        self.continues: list[int] = []
        self.step: Clause | None = None
        self.early_end: int | None = None
        """Where Scriptor takes it to end, because a construct inside ended there with no brace between."""


class Control:
    def __init__(self, emitter: Emitter) -> None:
        self._out = emitter
        self._at = emitter.reporter
        self._code = emitter.code
        self._clauses = emitter.program.clauses
        self._dialect = emitter.dialect
        self._faults = emitter.dialect.faults
        self._others = [DIALECTS[name] for name in emitter.dialect.compare_with]
        self._file = _Frame("block", 0, None)
        self._frames = [self._file]
        self._script: _Frame | None = None
        self._body_start = 0
        self._falls_through = False
        self._next_is_unchecked = False
        self._loose_end = -1

    def run(self) -> None:
        out, code, frames = self._out, self._code, self._frames
        origins, emit = self._at.origins, out.emit
        for index, clause in enumerate(self._clauses):
            self._at.clause = origins[len(code)] = index
            if isinstance(clause, (Action, Assign)):
                if self._script is None:
                    self._loose_statement(clause)
                else:
                    emit(clause)
                if frames[-1].kind != "block":
                    self._end_statement()
            elif isinstance(clause, Word):
                self._word(clause.text)
            elif isinstance(clause, (If, Loop)):
                self._open_test(clause)
            elif isinstance(clause, Header):
                self._open_script(clause)
            elif isinstance(clause, Declare):
                self._declare(clause)
            elif isinstance(clause, Label):
                out.builder.label(clause.name)
                out.is_reached = True
            elif isinstance(clause, Verbatim) and out.verbatim(clause):
                self._mark_unchecked()
        if len(frames) > 1:
            self._unfinished()

    def _word(self, text: str) -> None:
        out, frames = self._out, self._frames
        if text == "{":
            self._push("block")
            return
        if text == "else":
            if frames[-1].kind == "else" and frames[-1].clause == self._at.clause:
                return
            self._error("this 'else' follows no 'if'; is there a stray ';', or are braces missing?")
            return
        if text == "}":
            if len(frames) == 1:
                out.report(Problem(WARNING, "stray-punctuation", "this '}' closes nothing and is skipped"))
                return
            if frames[-1].kind != "block":
                self._error("expected a statement before this '}'")
                self._end_statement()
            if len(frames) > 1:
                frames.pop()
        elif text == ";":
            if frames[-1].kind not in ("block", "script") and not out.program.has_syntax_errors:
                message = f"this ';' is the whole body of the '{frames[-1].kind}' before it"
                out.report(Problem(WARNING, "empty-body", message.replace("'loop'", "loop")))
        elif self._script is None:
            self._error(f"'{text}' stands outside any script")
        elif text == "return":
            self._return(self._dialect.bare_return)
        elif text in ("break", "continue"):
            self._leave(text)
        elif text == FALLTHROUGH:
            self._falls_through = True
        if frames[-1].kind != "block":
            self._end_statement()

    def _push(self, kind: str, top: int = 0) -> _Frame:
        frames = self._frames
        outer = frames[-1]
        frame = _Frame(kind, self._at.clause, outer.loop, top)
        if kind != "block":
            frame.around = outer if outer.kind in ("if", "loop") else outer.around
            frame.around_loop = outer if outer.kind == "loop" else outer.around_loop
        frames.append(frame)
        if len(frames) > limits.BLOCK_DEPTH:
            self._error(f"blocks nest deeper than the limit of {limits.BLOCK_DEPTH}")
            raise_errors(self._out.diagnostics)
        return frame

    def _open_test(self, clause: If | Loop) -> None:
        out = self._out
        if self._script is None:
            self._loose()
        if isinstance(clause, Loop) and clause.first:
            out.emit(clause.first)
        frame = self._push("if" if isinstance(clause, If) else "loop", len(self._code))
        if isinstance(clause, Loop):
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
                self._differs("continue_skips_step", "jumps straight to the test here, and skips the loop's step")
                loop.continues += [] if "continue_skips_step" in self._faults else [operand]

    def _end_statement(self) -> None:
        """Closes each construct whose body has just ended."""
        out, frames = self._out, self._frames
        following = self._clauses[self._at.clause + 1] if self._at.clause + 1 < len(self._clauses) else None
        while (frame := frames[-1]).kind != "block":
            frames.pop()
            if frame.kind == "script":
                self._close_script(frame)
            elif frame.kind == "if" and isinstance(following, Word) and following.text == "else":
                other = self._push("else")
                other.clause, other.is_exited = self._at.clause + 1, out.is_reached
                self._at.origins[len(self._code)] = other.clause
                other.exits.append(self._jump())
                self._land(frame, frames[-2])
                return
            else:
                if frame.kind == "loop":
                    self._close_loop(frame)
                self._land(frame, frames[-1])

    def _close_loop(self, loop: _Frame) -> None:
        out, code = self._out, self._code
        for operand in loop.continues:
            code[operand] = len(code)
        if loop.step:
            closing = self._at.clause
            self._at.clause = self._at.origins[len(code)] = loop.clause
            out.emit(loop.step)
            self._at.clause = self._at.origins[len(code)] = closing
        self._jump(loop.top)
        if "jumps_by_depth" in self._faults:
            # Scriptor writes the tops of all loops at this brace depth after the first jump that closes one.
            if loop.top < 0:
                code.pop()
            outer = loop.around_loop
            while outer and outer.top >= 0:
                code.append(outer.top)
                outer.top = -1
                outer = outer.around_loop

    def _land(self, frame: _Frame, outer: _Frame) -> None:
        """Points the jumps out of a construct here."""
        code = self._code
        end = len(code)
        if frame.early_end not in (None, end):
            self._differs("jumps_by_depth", "ends this where the construct inside it ends", "add braces", frame.clause)
            end = frame.early_end if "jumps_by_depth" in self._faults and frame.early_end else end
        for operand in frame.exits:
            code[operand] = end
        self._out.is_reached |= frame.is_exited
        around = outer if outer.kind in ("if", "loop") and frame.kind != "else" else None
        while around and around.early_end is None:
            around.early_end = end
            around = around.around

    def _open_script(self, header: Header) -> None:
        out = self._out
        following = self._clauses[self._at.clause + 1] if self._at.clause + 1 < len(self._clauses) else None
        if len(self._frames) > 1:
            if header.name.lower() in FOREIGN_ELSE_IFS:
                self._error("write 'else if'")
                return
            if not (isinstance(following, Word) and following.text == "{"):
                self._error(
                    f"to run a script, write 'call-script {header.name}(...)' or 'start-script {header.name}(...)'"
                )
                return
            if not out.program.has_syntax_errors:
                self._error(f"a '}}' is missing: the script '{header.name}' starts inside another")
            del self._frames[1:]
        out.builder.begin_script(header.name, out.engine)
        out.scripts.append(Symbol("script", len(out.scripts), header.name, self._at.clause))
        out.locals.append(out.scope.begin_script())
        out.parameter_counts.append(len(header.parameters))
        self._script = self._push("script", len(self._code))
        self._falls_through = False
        out.is_reached = True
        if self._next_is_unchecked:
            self._mark_unchecked()
        if header.parameters:
            out.declare(Declare("var", header.parameters))
        self._body_start = len(self._code)

    def _mark_unchecked(self) -> None:
        """Outside a script, the marker holds up to the end of the next one."""
        out = self._out
        self._next_is_unchecked = self._script is None
        if self._script is not None or not out.builder.scripts:
            out.builder.unchecked.add(len(out.builder.scripts) - 1)
        out.set_unchecked(True)

    def _close_script(self, script: _Frame) -> None:
        out, code = self._out, self._code
        is_empty = len(code) == self._body_start
        if is_empty and "empty_script_drops_slots" in self._faults:
            del code[script.top :]
            self._at.origins.pop(self._body_start, None)
            self._at.origins[len(code)] = script.clause
        if not self._falls_through:
            adds = self._adds_return(self._dialect, script)
            for other in self._others if out.is_reached else []:
                if adds != self._adds_return(other, script):
                    fault = "gives an empty script no code, so the next script runs in its place"
                    if not is_empty:
                        fault = "adds no return here, so the script can run on into the next"
                    self._warn(other, fault, "cobkit adds `return 0;`")
                    break
            if adds:
                self._return(self._dialect.final_return)
        if out.scope.is_lenient:
            out.set_unchecked(False)
        out.scope.begin_script()
        self._script = None

    def _adds_return(self, dialect: Dialect, script: _Frame) -> bool:
        code = self._code
        lacks_return = not code or code[-1] != _RETURN
        if dialect.adds_return == "unless_file_ends_in_one":
            return lacks_return
        lacks_return |= len(code) == script.top
        return lacks_return or (dialect.adds_return == "if_reached" and self._out.is_reached)

    def _return(self, by_version: dict[int, str]) -> None:
        self._code += (*_RESULTS[by_version.get(self._out.version, by_version[DEFAULT_VERSION])], _RETURN)
        self._out.is_reached = False

    def _declare(self, clause: Declare) -> None:
        if clause.keyword == "var" and self._script is None:
            self._error("'var' stands outside any script; for a variable that all scripts share, write 'static-var'")
            clause = Declare("static-var", clause.names)
        self._out.declare(clause)
        if self._frames[-1].kind != "block":
            self._end_statement()

    def _loose_statement(self, clause: Clause) -> None:
        self._loose()
        self._out.emit(clause)
        self._loose_end = self._at.clause

    def _loose(self) -> None:
        if (len(self._frames) == 1 and self._loose_end != self._at.clause - 1) or self._at.clause == 0:
            message = "this stands outside any script, so nothing runs it; move it into Create"
            self._out.report(Problem(WARNING, "outside-script", message))

    def _unfinished(self) -> None:
        out = self._out
        self._at.clause = self._frames[1].clause
        if "open_ending" in self._faults:
            self._warn(self._dialect, "lets the file end inside this script, which leaves its jumps pointing at word 0")
        elif not out.program.has_syntax_errors:
            self._error("the file ends inside this script; a '}' is missing")

    def _differs(self, fault: str, theirs: str, advice: str = "", clause: int | None = None) -> None:
        for other in self._others:
            if (fault in other.faults) != (fault in self._faults):
                self._warn(other, theirs, advice, clause)

    def _warn(self, other: Dialect, theirs: str, advice: str = "", clause: int | None = None) -> None:
        problem = difference(self._dialect, other, theirs, advice)
        self._at.report_on(self._at.clause if clause is None else clause, problem)

    def _error(self, message: str) -> None:
        self._out.report(Problem(ERROR, "", message))
