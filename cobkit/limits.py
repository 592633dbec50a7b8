"""Past these sizes, input is refused. Each is far above what real games bring."""

FILE_BYTES = 8 << 20
CODE_WORDS = 1 << 20
TABLE_ENTRIES = 16_384
"""Of scripts, pieces or sounds."""
STATICS = 65_536
NAME_BYTES = 4096
BLOCK_DEPTH = 10_000
EXPRESSION_DEPTH = 100
INCLUDE_DEPTH = 64
MACRO_DEPTH = 100
"""Of macro calls within the arguments of macro calls."""
EXPANDED_TOKENS = 1_000_000
"""That macros produce, in one unit."""
SOURCE_LINES = 1_000_000
"""Of one unit, counting a header each time that it is included."""
ERRORS = 50
"""Reported for one file."""

CACHE_ENTRIES = 1 << 17
"""Not a refusal: how many distinct lines or statements a process remembers."""
