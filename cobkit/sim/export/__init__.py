"""This package writes a recorded run for other programs. A mark is text that only an earlier export of ours holds."""

GLTF_MARK = b'"generator":"cobkit '
PAGE_MARK = b'<script id="run" type="application/json">'
