"""From clauses to code."""
