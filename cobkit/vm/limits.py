"""These limits keep any script from hanging cobkit or filling its memory. Past one, a run stops with a finding."""

TICK_INSTRUCTIONS = 1_000_000
"""More instructions in one tick count as a freeze."""
RUN_WORK = 5_000_000
"""A run may take this many instructions, animation steps and thread visits."""
HEAVY_WORK = 10
"""An instruction that takes cobkit far longer than the others counts as this many."""
THREADS = 1000
CALL_DEPTH = 1000
NESTED_CALLINS = 50
STACK_VALUES = 65_536
FAULTS = 50
"""The run goes on, and later faults are left out."""
EVENTS = 200_000
"""The run goes on, and the recording ends."""
POSE_SAMPLES = 200_000
"""The run goes on, and the recording ends."""
RUN_SECONDS = 3600
"""A run may last this long in game time."""
