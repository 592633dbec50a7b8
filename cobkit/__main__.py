"""This module starts the command line, for the `cobkit` program and for `python -m cobkit`."""

import gc


def start() -> None:
    """Runs the command line. Imports leave no garbage, so none is looked for until the command has set its own pace."""
    gc.set_threshold(0)
    from cobkit.cli.main import run

    run()


if __name__ == "__main__":
    start()
