"""This package runs Spring's Lua unit scripts, in the sandbox that also loads a game's definitions.

The .lua files are the part inside the sandbox: they run the code, and report what it does as events. `machine.py`
applies those to the same pieces and ports that a COB script has, and `scheduler.py` says when each thread goes on.
"""
