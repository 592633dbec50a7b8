"""Past these, a run stops with a finding. They keep any script from hanging cobkit or filling its memory."""

TICK_INSTRUCTIONS = 1_000_000
"""More in one tick is a freeze."""
RUN_WORK = 5_000_000
"""Instructions, animation steps and thread visits in one run."""
HEAVY_WORK = 10
"""What counts toward that for an instruction that takes cobkit far longer than the others."""
THREADS = 1000
CALL_DEPTH = 1000
NESTED_CALLINS = 50
STACK_VALUES = 65_536
FAULTS = 50
"""Not a stop: later ones are left out."""
EVENTS = 200_000
"""Not a stop: the recording ends there."""
POSE_SAMPLES = 200_000
"""Not a stop: the recording ends there."""
RUN_SECONDS = 3600
"""Of game time."""
