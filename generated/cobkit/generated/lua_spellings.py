# Generated from spec/ by codegen/templates/cobkit/generated/lua_spellings.py.jinja. Do not edit.
"""This module has the formulas of the operators as text, from which their Lua is made."""

# By opcode and engine; the entry for the engine "" serves those without one of their own.
FORMULAS: dict[str, dict[str, str]] = {
    "ADD": {'': 'a + b'},
    "SUB": {'': 'a - b'},
    "MUL": {'': 'a * b'},
    "DIV": {'': 'quotient(a, b)'},
    "SPRING_MOD": {'': 'remainder(a, b)'},
    "BITWISE_AND": {'': 'a & b'},
    "BITWISE_OR": {'': 'a | b'},
    "XOR": {'': 'a ^ b'},
    "NOT": {'': '~a'},
    "TAK_MATH_09": {'': 'a << (b & 31)'},
    "TAK_MATH_0A": {'': 'a >> (b & 31)'},
    "TAK_MATH_0B": {'': 'remainder(a, b)'},
    "LESS_THAN": {'': 'a < b'},
    "LESS_OR_EQUAL": {'': 'a <= b'},
    "GREATER_THAN": {'': 'a > b'},
    "GREATER_EQUAL": {'': 'a >= b'},
    "EQUAL": {'': 'a == b'},
    "NOT_EQUAL": {'': 'a != b'},
    "LOGICAL_AND": {'': 'a != 0 and b != 0'},
    "LOGICAL_OR": {'': 'a != 0 or b != 0'},
    "XOR_ALT": {'': 'a ^ b', 'spring': '(a != 0) != (b != 0)', 'spring106': '(a != 0) != (b != 0)'},
    "LOGICAL_NOT": {'': 'a == 0'},
}
