"""This package converts unit scripts to Lua, and proves that the result behaves the same."""
