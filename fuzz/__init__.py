"""Coverage-guided fuzzing of the parsers: nox -s fuzz -- --help"""
