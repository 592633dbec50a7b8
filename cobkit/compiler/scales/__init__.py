"""This package decides what `[1]` and `<1>` are worth in a unit. Sources do not record that."""
