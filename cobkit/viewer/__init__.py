"""This package shows a unit in a browser: live for `cobkit view`, or as one file for `simulate --html`."""

PAGE_MARK = b'<script id="run" type="application/json">'
"""Only a page that cobkit wrote holds this text."""
