"""This is the language server. Only `server`, `requests` and `protocol` know LSP; the rest works on spans."""
