"""Runs unit scripts as the engines do: `machine` is the core, `life` and `scenarios` drive it."""
