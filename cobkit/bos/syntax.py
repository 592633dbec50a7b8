"""These are the old names of `clauses`, until their users have moved."""

from cobkit.bos import clauses
from cobkit.bos.clauses import (
    DECLARED_KINDS,
    FOREIGN_ELSE_IFS,
    UNIT_VALUE,
    Chain,
    Clause,
    is_name,
    is_number,
    is_scaled,
)

__all__ = ["DECLARED_KINDS", "FOREIGN_ELSE_IFS", "UNIT_VALUE", "Chain", "Clause", "is_name", "is_number", "is_scaled"]

Phrase = clauses.FormCall
Group = clauses.Bracketed
Expr = clauses.RawExpr
Action = clauses.CallClause
Assign = clauses.AssignClause
If = clauses.IfClause
Loop = clauses.LoopClause
Header = clauses.HeaderClause
Declare = clauses.DeclareClause
Label = clauses.LabelClause
Word = clauses.WordClause
Verbatim = clauses.VerbatimClause
