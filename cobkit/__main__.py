"""This module lets `python -m cobkit` run the command line."""

from cobkit.cli.main import run

if __name__ == "__main__":
    run()
