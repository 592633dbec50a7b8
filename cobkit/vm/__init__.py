"""This package runs unit scripts as the engines do. It reads no files; `cobkit.sim` decides what to call, and when.

`machine.Machine` is the whole. Its base class, `unit.UnitState`, has all that does not depend on COB code.
"""
