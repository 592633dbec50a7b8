"""This package writes a recorded run for other programs."""

GLTF_MARK = b'"generator":"cobkit '
"""Only an earlier export of ours holds this."""
