"""Edits of scaled numbers are never taken for a change of scale, and the build cache only saves time."""

import os
import random
import shutil
from pathlib import Path

import pytest
from project_games import binaries, compiled, records

from benchmarks import edits

HEADER = "Open() {{ move door to y-axis [{}] speed [{}]; turn door to x-axis <{}> speed <60>; }}\n"


def random_source(rng):
    def number():
        return rng.choice([1, 2, 2.5, 4, 5, 8, 10, 12.5, 20, 45, 90])

    lines = []
    for _ in range(rng.randint(1, 4)):
        piece, axis = rng.choice(["door", "gun"]), rng.choice("xy")
        lines.append(f"move {piece} to {axis}-axis [{number()}] {rng.choice(['now', f'speed [{number()}]'])};")
    lines += [f"turn gun to x-axis <{number()}> speed <{number()}>;" for _ in range(rng.randint(0, 2))]
    rng.shuffle(lines)
    include = rng.choice(['#include "door.h"\n', ""])
    return f"piece door, gun;\n{include}Create()\n{{\n" + "\n".join(lines) + f"\nsleep {rng.randrange(999)};\n}}\n"


def random_game(write, rng, count):
    write("modinfo.lua", "")
    header = HEADER.format(3, 6, 70)
    write("scripts/door.h", header)
    for number in range(count):
        text = random_source(rng)
        scales = {"linear_scale": (163840, 65536)[number % 3 == 0], "angular_scale": (182, 182.044)[number % 4 == 1]}
        write(f"scripts/u{number}.bos", text)
        write(f"scripts/u{number}.cob", compiled(text.replace('#include "door.h"\n', header), **scales))


def test_no_edit_gives_a_wrong_build_or_a_false_match(write):
    random_game(write, random.Random(1), 10)
    counts = edits.run(Path().absolute(), sample=5, seed=1)
    assert {outcome for _, _, outcome in counts} == {"right", "refused"}
    assert len({key[:2] for key in counts}) == 3 * 2 * 5
    assert not [key for key in counts if key[2] == "refused" and "with cobkit.toml" in key[0] and "value" in key[1]]


def change_something(write, rng):
    sources = sorted(Path().rglob("*.bos"))
    source = rng.choice(sources)
    config = Path("cobkit.toml")
    kind = rng.randrange(10)
    if kind == 0:
        source.write_text(source.read_text().replace("sleep ", "sleep 1"))
    elif kind == 1:
        source.write_text(random_source(rng))
    elif kind == 2:
        folder = rng.choice(["scripts", "scripts/sea", "one", "two"])
        write(f"{folder}/door.h", HEADER.format(*rng.sample(range(1, 99), 3)))
    elif kind == 3:
        for header in sorted(Path().rglob("door.h"))[: rng.randrange(2)]:
            header.unlink()
    elif kind == 4:
        target = Path(rng.choice(["scripts", "scripts/sea"]), f"v{rng.randrange(99)}")
        target.parent.mkdir(exist_ok=True)
        for suffix in (".bos", ".cob")[: rng.randint(1, 2)]:
            if source.with_suffix(suffix).exists():
                rng.choice([shutil.copy, shutil.move])(source.with_suffix(suffix), target.with_suffix(suffix))
    elif kind == 5:
        source.with_suffix(".cob").unlink(missing_ok=True)
    elif kind == 6:
        setting = rng.choice(['include = ["one", "two"]', 'include = ["two"]', "linear_scale = 65536", "skip = true"])
        setting = rng.choice([setting, 'define = ["gun=arm"]', 'rounding = "nearest"'])
        config.write_text(f"{config.read_text()}\n[[exceptions]]\nfiles = ['{source.as_posix()}']\n{setting}\n")
    elif kind == 7:
        config.write_text(config.read_text().replace("linear_scale = 163840", "linear_scale = 65536", 1))
    elif kind == 8:
        source.write_text(
            rng.choice(["// ", ""]) + '#include "part.bos"\n' + source.read_text().replace("#include", "//")
        )
        write("scripts/part.bos", "Part() { sleep 5; }")
    else:
        source.write_text(source.read_text() + rng.choice(["oops", "Late(a) { sleep 1 / 0; if (a) return 1; }"]))


@pytest.mark.parametrize("seed", range(6))
def test_the_cache_only_saves_time(cli, write, seed):
    def build(flags):
        result = cli("build", "--format", "json", "-j1", *flags)
        found = {name: (record["status"], record["accepted"]) for name, record in records(result).items()}
        return result.status, found, binaries()

    rng = random.Random(seed)
    random_game(write, rng, 6)
    cli("build")
    here = os.getcwd()
    for _ in range(12):
        for _ in range(rng.randint(1, 2)):
            change_something(write, rng)
        flags = rng.choice([[], [], [], ["--strict"], ["-D", "door=lid"]])
        shutil.rmtree("../clean", ignore_errors=True)
        shutil.copytree(".", "../clean", ignore=shutil.ignore_patterns("cache"))
        cached = build(flags)
        os.chdir("../clean")
        assert build(flags) == cached
        os.chdir(here)
