"""Random programs and instruction streams."""

import struct

from hypothesis import strategies as st

from cobkit import OPCODES, Cob, Script

_VARIABLES = st.sampled_from(["a", "b", "p", "q"])
_PIECES = st.sampled_from(["base", "gun"])
_AXES = st.sampled_from(["x-axis", "y-axis", "z-axis"])
_OPERATORS = st.sampled_from(["+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "&&", "||", "&", "|", "AND", "OR"])
_DECIMALS = st.integers(-99999, 99999).map(lambda n: str(n / 100))


def _filled(template, *parts):
    return st.tuples(*parts).map(lambda values: template.format(*values))


_ATOMS = _VARIABLES | _PIECES | st.integers(-5, 300).map(str) | _filled("[{}]", _DECIMALS) | _filled("<{}>", _DECIMALS)
EXPRESSIONS = st.recursive(
    _ATOMS,
    lambda inner: (
        _filled("{} {} {}", inner, _OPERATORS, inner)
        | _filled("({})", inner)
        | _filled("!{}", inner)
        | _filled("rand({}, {})", inner, inner)
        | _filled("get {}", st.sampled_from(["HEALTH", "77", "a"]))
        | _filled("get PIECE_Y({})", inner)
    ),
    max_leaves=6,
)
_SIMPLE = st.one_of(
    _filled("{} {} to {} {} speed {};", st.sampled_from(["turn", "move"]), _PIECES, _AXES, EXPRESSIONS, _ATOMS),
    _filled("spin {} around {} speed {} accelerate {};", _PIECES, _AXES, _ATOMS, _ATOMS),
    _filled("{} = {};", _VARIABLES, EXPRESSIONS),
    _filled("{} {};", st.sampled_from(["sleep", "return", "signal", "explode gun type", "set BUSY to"]), EXPRESSIONS),
    _filled("{}-script S0({}, {});", st.sampled_from(["call", "start"]), EXPRESSIONS, _ATOMS),
    st.sampled_from(["return;", "++a;", "hide gun;", "get ATAN(1);", "attach-unit a to gun;", "dont-shadow gun;"]),
)


@st.composite
def _block(draw, depth, in_loop):
    statements = []
    for kind in draw(st.lists(st.sampled_from(["simple", "if", "else", "while", "for", "leave"]), max_size=3)):
        if kind == "leave" and in_loop:
            statements.append(draw(st.sampled_from(["break;", "continue;"])))
        elif kind in ("simple", "leave") or depth == 0:
            statements.append(draw(_SIMPLE))
        else:
            test, inner = draw(EXPRESSIONS), draw(_block(depth - 1, in_loop or kind in ("while", "for")))
            head = {"while": f"while ({test})", "for": f"for (p = 0; {test}; ++p)"}.get(kind, f"if ({test})")
            statements.append(
                f"{head} {inner}" + (f" else {draw(_block(depth - 1, in_loop))}" if kind == "else" else "")
            )
    return "{\n" + "\n".join(statements) + "\n}"


PROGRAMS = st.lists(_block(3, False), min_size=1, max_size=3).map(
    lambda blocks: "piece base, gun; static-var a, b;\n" + "\n".join(f"S{n}(p, q) {b}" for n, b in enumerate(blocks))
)

_WORDS = st.integers(-(2**31), 2**31 - 1)
_COMMON = ["PUSH_CONST"] * 30 + ["JUMP", "JUMP_IF_FALSE", "RETURN", "STACK_ALLOC", "PUSH_LOCAL", "SLEEP"] * 8


@st.composite
def streams(draw):
    words = []
    for name in draw(st.lists(st.sampled_from([*_COMMON, *OPCODES, "", "", ""]), max_size=25)):
        if not name:
            words.append(draw(_WORDS))
            continue
        words.append(OPCODES[name].word | draw(st.sampled_from([0] * 20 + [1, 8, 0x200000])))
        for kind in OPCODES[name].inline:
            words.append(draw(st.integers(-1, 40 if kind == "label" else 3) | st.integers(0, 1)))
    names = st.sampled_from(["Create", "AimPrimary", "lua_X", "a", "A", "get", "x y", "", "local_0", "TRUE", "a-b"])
    scripts = draw(st.lists(st.builds(Script, names, st.just(0) | st.integers(0, len(words) + 1)), max_size=4))
    version = draw(st.sampled_from([4, 6]))
    pieces, sounds = (tuple(draw(st.lists(names, max_size=most))) for most in (3, version - 4))
    return Cob(version, tuple(scripts), pieces, sounds, draw(st.integers(0, 2)), struct.pack(f"<{len(words)}i", *words))


_ODD_NAMES = ["Create", "AimPrimary", "StartMoving", "StopMoving", "SmokeUnit", "get", "to", "true", "health", "FALL"]
_ODD_NAMES += ["fall", "global_0", "local_0", "SIG_AIM", "isMoving", "heading", "a-1", "x y", "a//b", "L0000"]
_VALUES = [0, 0, 1, 1, 2, 4, -1, 256, 258, 182, 65536, 2**31 - 1, -(2**31)]


def balanced_code(random, engine):
    """A file whose statements are whole trees of any of the engine's opcodes, however a compiler would group them."""
    pieces, scripts, sounds = (random.choices(_ODD_NAMES, k=2) for _ in range(3))
    usable = [op for op in OPCODES.values() if engine in op.engines and op.engines[engine].pops in (0, len(op.pops))]
    values = [op for op in usable if op.engines[engine].pushes and op.name != "STACK_ALLOC"]
    leaves = [op for op in values if op.name.startswith("PUSH")]
    actions = [op for op in usable if not op.engines[engine].pushes and "label" not in op.inline]
    actions += [OPCODES[name] for name in ("POP_STATIC", "POP_LOCAL", "SIGNAL", "SET_SIGNAL_MASK", "EMIT_SFX")] * 4
    words, entries = [], []

    def add(opcode, depth, operators):
        count = random.randrange(3) if "count" in opcode.inline else opcode.engines[engine].pops
        for _ in range(count):
            add(random.choice(leaves if depth == 0 or random.random() < 0.3 else operators), depth - 1, operators)
        words.append(opcode.word)
        for kind in opcode.inline:
            words.append(count if kind == "count" else random.choice(_VALUES if kind == "value" else [0, 1]))

    for _ in scripts:
        entries.append(len(words))
        words += [OPCODES["STACK_ALLOC"].word] * 2
        for _ in range(4):
            operators = random.choices(values, k=3) + random.choices([op for op in values if op.associative], k=2)
            add(random.choice(actions), random.choice([0, 1, 4]), operators)
    code = struct.pack(f"<{len(words)}i", *words)
    return Cob(6, tuple(map(Script, scripts, entries)), tuple(pieces), tuple(sounds), 2, code)
