"""BOS source: from text to clauses, and back."""
