"""This package judges a run by what the pieces and the threads did. It never looks at the code."""
