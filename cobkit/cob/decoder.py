"""This module decodes words for one engine, in the form that compiled loops read fastest."""

# native: cob

from __future__ import annotations

from cobkit.base.engines import without_forks
from cobkit.base.light_typing import Final, final
from cobkit.base.spec_types import Engine, Opcode
from cobkit.cob.instructions import executed, mnemonic
from cobkit.generated.decoder import BY_WORD, TABLE_SIZE, decode
from cobkit.generated.opcodes import ADD, PUSH_CONST, STACK_ALLOC
from cobkit.generated.profiles import ENGINES

# These bits are the traits of an instruction. A statement or a function has those of all its instructions.
VARIABLE: Final = 1
"""It reads or writes a variable."""
PORT: Final = 2
"""It reads or writes a port."""
INNER_REFERENCE: Final = 4
"""It indexes a table, and is not the end of a statement."""
UNPORTABLE: Final = 8
"""Some engine lacks its opcode, or limits its arguments."""
FOREIGN: Final = 16
"""This engine lacks its opcode."""
ODD: Final = 32
"""Its word is not exactly that of an opcode, or the code ends before its operands."""
FATAL: Final = 64
"""This engine ends the thread there."""
COMPUTED: Final = 128
"""It pushes something other than a plain number."""
INTRICATE: Final = 256
"""It pushes something other than a number, a variable or the result of arithmetic."""
COUNTED: Final = 512
"""An operand says how many values it takes."""

_MOST_ODD_WORDS: Final = 1000
_FAMILIES: Final = [engine.name for engine in without_forks(ENGINES)]

NO_OPCODE: Final = Opcode(name="", word=0, inline=(), pops=(), pushes=False, engines={}, doc="")
"""This stands in for the opcode of a word that has none."""


class Op:
    """An Op says what one word means to one engine."""

    def __init__(self, word: int, opcode: Opcode, engine: Engine) -> None:
        behaviour = opcode.engines.get(engine.name)
        inline = opcode.inline
        self.word = word
        self.engine_name = engine.name
        self.opcode = opcode
        self.name = opcode.name
        name = mnemonic(word, None if opcode is NO_OPCODE else opcode)
        self.heading = f"\n    {name.ljust(15)} " if inline else f"\n    {name}"
        """This starts its line in a listing."""
        self.inline = list(inline)
        """These are the kinds of the operands that follow the word."""
        self.size = 1 + len(inline)
        self.count_at = inline.index("count") + 1 if "count" in inline else 0
        """This is the offset of the operand that says how many values it takes, or 0."""
        self.label_at = inline.index("label") + 1 if "label" in inline else 0
        """This is the offset of its jump target, or 0."""
        self.references = [(at, kind) for at, kind in enumerate(inline, 1) if kind not in ("count", "label", "value")]
        """These are the offset and the kind of each operand that indexes a table."""
        self.pops = behaviour.pops if behaviour else len(opcode.pops)
        self.kinds = [kind for _, kind in opcode.pops]
        """These are the kinds of its stack operands."""
        self.has_kinds = any([kind not in ("number", "list") for kind in self.kinds])
        """Some stack operand is more than a plain number."""
        self.has_measures = "angle" in self.kinds or "distance" in self.kinds
        self.is_motion = self.has_measures and all([kind in ("angle", "distance", "number") for kind in self.kinds])
        """It takes angles or distances, and nothing that has a name."""
        self.allocates = opcode is STACK_ALLOC
        self.pushes = (behaviour.pushes if behaviour else opcode.pushes) and not self.allocates
        """It leaves a value for a later instruction. Any other instruction ends a statement."""
        self.is_constant = opcode is PUSH_CONST
        self.variable_kind = inline[0] if inline in (("local",), ("static",)) else ""
        """This is `local` or `static` if it loads or stores a variable."""
        self.access = opcode.access
        self.flow = opcode.flow
        self.takes_signals = opcode.does in ("signal", "set_mask")
        self.jumps_if_true = opcode.jumps_if == "nonzero"
        self.traits = _traits(self, engine)


def _traits(op: Op, engine: Engine) -> int:
    opcode = op.opcode
    traits = 0
    if op.variable_kind:
        traits |= VARIABLE
    if op.pushes and not op.is_constant:
        traits |= COMPUTED
        if not op.variable_kind and (opcode.precedence < ADD.precedence or op.pops != 2 or op.inline):
            traits |= INTRICATE
    if op.count_at:
        traits |= COUNTED
    if op.access:
        traits |= PORT
    if op.references and op.pushes:
        traits |= INNER_REFERENCE
    if any([name not in opcode.engines for name in _FAMILIES]) or any(
        [on.most_arguments for on in opcode.engines.values()]
    ):
        traits |= UNPORTABLE
    if engine.name not in opcode.engines:
        traits |= FOREIGN
    if opcode is NO_OPCODE or op.word != opcode.word:
        traits |= ODD
    if opcode is NO_OPCODE or (traits & (FOREIGN | ODD) and not executed(op.word, engine)):
        traits |= FATAL
    return traits


@final
class Decoder:
    """A Decoder finds the Op of any word, for one engine."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.engine_name = engine.name
        table = [Op(0, NO_OPCODE, engine)] * TABLE_SIZE
        for word, opcode in BY_WORD.items():
            table[word % TABLE_SIZE] = Op(word, opcode, engine)
        # Compiled code reads a tuple in line, and a list through a call.
        self._table = tuple(table)
        self._odd: dict[int, Op] = {}
        self.constant = self.decode(PUSH_CONST.word)
        """This is the commonest instruction, which hot loops test for first."""

    def decode(self, word: int) -> Op:
        """Returns the Op of a word. Its opcode is NO_OPCODE if no engine runs the word."""
        op = self._table[word % TABLE_SIZE]
        return op if op.word == word else self._decode_odd(word)

    def _decode_odd(self, word: int) -> Op:
        """A compiler's banner has the same odd words in every file, so they are kept."""
        op = self._odd.get(word) or Op(word, decode(word) or NO_OPCODE, self.engine)
        if len(self._odd) < _MOST_ODD_WORDS:
            self._odd[word] = op
        return op

    def unknown(self, word: int) -> Op:
        """Returns an Op that treats a word as no instruction at all."""
        return Op(word, NO_OPCODE, self.engine)


_DECODERS: Final[dict[str, Decoder]] = {}


def decoder_for(engine: Engine) -> Decoder:
    """Returns the one Decoder of an engine."""
    if engine.name not in _DECODERS:
        _DECODERS[engine.name] = Decoder(engine)
    return _DECODERS[engine.name]
