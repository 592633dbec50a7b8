"""Small games for the tests of verify, init, build, diff and where."""

import json
import struct
from pathlib import Path

import cobkit
from cobkit import Settings

TANK = """piece base, gun;
static-var aimed, shots;

Create()
{
	move gun to z-axis [1.5] now;
	move gun to y-axis [-2.25] speed [7];
	turn gun to x-axis <35> speed <90>;
	turn gun to y-axis <10.004> now;
	shots = 0;
}

FirePrimary()
{
	while (!aimed)
	{
		sleep 100;
	}
	shots = shots + 1;
}

Killed(severity, corpsetype)
{
	corpsetype = 1;
	return corpsetype;
}
"""
PATCHED = TANK.replace("corpsetype = 1", "corpsetype = 3")


def compiled(text, **settings):
    return cobkit.compile_text(text, Settings(**settings)).data


def with_banner(text, **settings):
    """As Cobbler writes it: text after the first script."""
    return compiled(text.replace("FirePrimary()", '.data "Build by a test compiler"\nFirePrimary()'), **settings)


def pair(write, name, text=TANK, binary=None, **settings):
    write(f"scripts/{name}.bos", text)
    write(f"scripts/{name}.cob", compiled(text, **settings) if binary is None else binary)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def records(result):
    """Of a JSON report, by the stem of the source or else of the binary."""
    return {Path(record["source"] or record["binary"]).stem: record for record in json.loads(result.out)}


def binaries():
    return {p.as_posix(): p.read_bytes() for p in Path().rglob("*.cob") if ".cobkit" not in p.parts}


def holds_word(path, value):
    return struct.pack("<i", value) in Path(path).read_bytes()
