"""This module finds the places where another compiler gives a source another meaning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cobkit.base.diagnostics import WARNING, Diagnostic, Problem
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.clauses import Clause
from cobkit.compiler.constants import Scales
from cobkit.compiler.object_code import Doubt, ObjectCode, Quirk
from cobkit.compiler.readings import statement_differences
from cobkit.generated.profiles import DIALECTS

RULE = "dialect-difference"

_ADDS_RETURN = "cobkit adds `return 0;`"
_WORDING: dict[Quirk, tuple[str, str]] = {
    "continue_skips_step": ("jumps straight to the test here, and skips the loop's step", ""),
    "jumps_by_depth": ("ends this where the construct inside it ends", "add braces"),
    "final_return": ("adds no return here, so the script can run on into the next", _ADDS_RETURN),
    "empty_script": ("gives an empty script no code, so the next script runs in its place", _ADDS_RETURN),
    "allocates_in_place": (
        "reserves this variable each time that the line is reached, and only then, which upsets the thread's stack",
        "move the line to the start of the script",
    ),
    "open_ending": ("lets the file end inside this script, which leaves its jumps pointing at word 0", ""),
}
"""For each quirk, this has what the other compiler does, and advice."""


class DialectDifference(NamedTuple):
    """A difference is one clause that a dialect compiles to something else than the unit's own dialect does."""

    doubt: Doubt
    dialect: Dialect
    quirk: Quirk
    message: str

    @property
    def changes_meaning(self) -> bool:
        """It is true if working code can depend on the other reading. All else is a fault that cobkit repairs."""
        return self.quirk in ("value", "continue_skips_step", "jumps_by_depth")

    def diagnostic(self, code: ObjectCode) -> Diagnostic:
        """Returns the warning about it."""
        return code.program.diagnose(self.doubt.clause, Problem(WARNING, RULE, self.message))


def compared_dialects(code: ObjectCode) -> list[Dialect]:
    """Returns the dialects that a unit gets warnings about."""
    names: Iterable[str] = code.dialect.compare_with
    if code.dialect is DEFAULT_DIALECT and code.built_with is not None:
        names = code.built_with
    return [DIALECTS[name] for name in names if name != code.dialect.name]


def differences(code: ObjectCode, scales: Scales, others: Iterable[Dialect]) -> Iterator[DialectDifference]:
    """Yields each difference from each of the other dialects, in the order of the code."""
    names = tuple([other.name for other in others])
    for doubt in code.doubts if names else ():
        if doubt.statement:
            found = statement_differences(doubt.target, names, scales)(doubt.statement)
        else:
            found = tuple([(name, doubt.quirk, *_WORDING[doubt.quirk]) for name in names if name in doubt.dialects])
        for name, quirk, behaviour, advice in found:
            other = DIALECTS[name]
            if code.dialect is DEFAULT_DIALECT:
                message = f"{other.title} {behaviour}; {advice}" if advice else f"{other.title} {behaviour}"
            else:
                message = f"kept as the {code.dialect.name} dialect asks: {code.dialect.title} {behaviour}"
            yield DialectDifference(doubt, other, quirk, message)


def warned_differences(code: ObjectCode, scales: Scales) -> list[DialectDifference]:
    """Returns the differences that get a warning. Of several about one place, that is the first."""
    if not code.doubts:
        return []
    first: dict[tuple[int, Clause | None, Quirk], DialectDifference] = {}
    for difference in differences(code, scales, compared_dialects(code)):
        first.setdefault((difference.doubt.clause, difference.doubt.statement, difference.quirk), difference)
    return list(first.values())
