# Generated from spec/ by codegen/templates/cobkit/generated/arithmetic.py.jinja. Do not edit.
"""This module has what the operators compute, before wrapping to 32 bits."""

# native: cob

from collections.abc import Callable


def quotient(a: int, b: int) -> int:
    """Returns a / b, rounded toward zero."""
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def remainder(a: int, b: int) -> int:
    """Returns what `quotient` leaves, which has the sign of a."""
    return a - b * quotient(a, b)


# By opcode and engine; the entry for the engine "" serves those without one of their own.
ARITHMETIC: dict[str, dict[str, Callable[..., int]]] = {
    "ADD": {
        "": lambda a, b: a + b,
    },
    "SUB": {
        "": lambda a, b: a - b,
    },
    "MUL": {
        "": lambda a, b: a * b,
    },
    "DIV": {
        "": lambda a, b: quotient(a, b),
    },
    "SPRING_MOD": {
        "": lambda a, b: remainder(a, b),
    },
    "BITWISE_AND": {
        "": lambda a, b: a & b,
    },
    "BITWISE_OR": {
        "": lambda a, b: a | b,
    },
    "XOR": {
        "": lambda a, b: a ^ b,
    },
    "NOT": {
        "": lambda a: ~a,
    },
    "TAK_MATH_09": {
        "": lambda a, b: a << (b & 31),
    },
    "TAK_MATH_0A": {
        "": lambda a, b: a >> (b & 31),
    },
    "TAK_MATH_0B": {
        "": lambda a, b: remainder(a, b),
    },
    "LESS_THAN": {
        "": lambda a, b: a < b,
    },
    "LESS_OR_EQUAL": {
        "": lambda a, b: a <= b,
    },
    "GREATER_THAN": {
        "": lambda a, b: a > b,
    },
    "GREATER_EQUAL": {
        "": lambda a, b: a >= b,
    },
    "EQUAL": {
        "": lambda a, b: a == b,
    },
    "NOT_EQUAL": {
        "": lambda a, b: a != b,
    },
    "LOGICAL_AND": {
        "": lambda a, b: a != 0 and b != 0,
    },
    "LOGICAL_OR": {
        "": lambda a, b: a != 0 or b != 0,
    },
    "XOR_ALT": {
        "": lambda a, b: a ^ b,
        "spring": lambda a, b: (a != 0) != (b != 0),
        "spring106": lambda a, b: (a != 0) != (b != 0),
    },
    "LOGICAL_NOT": {
        "": lambda a: a == 0,
    },
}

# These operators divide, so the processor may trap.
DIVISIONS = frozenset(['DIV', 'SPRING_MOD', 'TAK_MATH_0B'])
