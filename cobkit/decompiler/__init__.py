"""From code back to clauses."""
