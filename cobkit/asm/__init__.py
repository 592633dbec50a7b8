"""This package reads and writes listings, which hold one instruction on each line."""
