"""Past these sizes, input is refused. Each is far above what real games bring."""

FILE_BYTES = 8 << 20
COB_BYTES = 2 << 20
"""Of a binary, and of all its names together, as they may overlap."""
CODE_WORDS = 350_000
TABLE_ENTRIES = 16_384
"""Of scripts, pieces or sounds."""
STATICS = 16_384
NAME_BYTES = 4096
BLOCK_DEPTH = 10_000
"""Each open brace, `if`, `else` and loop counts."""
EXPRESSION_DEPTH = 100
INCLUDE_DEPTH = 64
INCLUDES = 10_000
MACRO_DEPTH = 100
"""Of macro calls within the arguments of macro calls."""
EXPANDED_TOKENS = 1_000_000
"""That macros produce, in one unit."""
SOURCE_LINES = 500_000
SOURCE_TOKENS = 700_000
HEADER_BYTES = 16 << 20
"""These three are of one unit, counting a header each time that it is included."""
FORMATTED_LINES = 100_000
ERRORS = 50
"""Reported for one file."""
LINT_STEPS = 5_000_000
"""Statements, loops and calls that lint visits while it follows the paths of one unit."""

WARNINGS = 1000
"""Not a refusal: of one rule in one unit, later ones are left out."""
REPEATED_NAME = 255
"""Not a refusal: text spells a longer name of a binary once, not at each use."""
CACHE_ENTRIES = 1 << 17
"""Not a refusal: how many distinct lines or statements a process remembers."""
