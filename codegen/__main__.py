"""`python -m codegen` rewrites `generated/`; with `--check` it only says whether that is needed."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from codegen.load import SpecError
from codegen.model import load_spec
from codegen.render import render

ROOT = Path(__file__).parent.parent


def main() -> int:
    parser = argparse.ArgumentParser(prog="codegen", description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    try:
        texts = render(load_spec(ROOT / "spec"))
    except SpecError as error:
        print(error, file=sys.stderr)
        return 1
    folder = ROOT / "generated"
    wanted = {folder / name: text.encode() for name, text in texts.items()}
    present = {p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts}
    stale = sorted(path for path in wanted.keys() | present.keys() if wanted.get(path) != present.get(path))
    for path in stale:
        print("stale:" if check else "updated:", path.relative_to(ROOT).as_posix())
        if check:
            continue
        if path in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(wanted[path])
        else:
            path.unlink()
    if check and stale:
        print("run `nox -s generate`", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
