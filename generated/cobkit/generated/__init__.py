# Generated from spec/ by codegen/templates/cobkit/generated/__init__.py.jinja. Do not edit.
"""The facts of `spec/`, as Python tables."""
