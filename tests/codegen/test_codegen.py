import shutil

import pytest
from helpers import ROOT

from codegen.load import SpecError
from codegen.model import load_spec
from codegen.render import render

ENTRY = ["- name: NEW", "  word: 0x100B0000", "  engines: {ta: runs}", "  doc: Something new.", "  source: [IMP]"]


def test_generated_files_are_current():
    for name, text in render(load_spec(ROOT / "spec")).items():
        assert (ROOT / "generated" / name).read_text(encoding="utf-8") == text, name


@pytest.mark.parametrize(
    ("index", "line", "message"),
    [
        (0, "- name: TURN", "already taken at spec/opcodes.yaml:"),
        (1, "  word: 0x10002000", "already taken"),
        (1, "  word: 0x10002001", "overlaps TURN"),
        (1, "  word: 010", "is not a whole number"),
        (2, "  engines: {quake: runs}", "'quake' is not in engines.yaml"),
        (2, "  engines: {ta: flies}", "'flies' is not one of"),
        (4, "  source: [RUMOUR]", "'RUMOUR' is not in sources.yaml"),
        (5, "  word: 1", "stands twice"),
        (5, "  colour: red", "there is no key 'colour' here"),
        (5, '  bos: ["frob {thing}"]', "'thing' is not an operand"),
        (5, '  compute: "x + 1"', "'x' is not one of its stack items"),
        (5, "  bos: a: b", "mapping values are not allowed"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, index, line, message):
    path = shutil.copytree(ROOT / "spec", tmp_path / "spec") / "opcodes.yaml"
    lines = path.read_text(encoding="utf-8").splitlines()
    path.write_text("\n".join([*lines, *ENTRY[:index], line, *ENTRY[index + 1 :]]), encoding="utf-8")
    with pytest.raises(SpecError) as caught:
        load_spec(path.parent)
    place = f"spec/opcodes.yaml:{len(lines) + index + 1}: "
    assert any(mistake.startswith(place) and message in mistake for mistake in str(caught.value).splitlines())


def mistakes_after(tmp_path, file, text):
    path = shutil.copytree(ROOT / "spec", tmp_path / "spec") / file
    path.write_text(path.read_text(encoding="utf-8") + text + "\n", encoding="utf-8")
    with pytest.raises(SpecError) as caught:
        load_spec(path.parent)
    return str(caught.value)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("pushes: true", "the simulator would ignore NEW"),
        ("inline: [piece, axis]", "the simulator would ignore NEW"),
        ("flow: branch, inline: [label], pops: [{a: number}]", "`flow: branch` and `jumps_if` go together"),
        ("starts: move, inline: [piece, axis], pops: [{to: distance}]", "needs the stack items [speed, target]"),
        ("waits: turn, inline: [piece]", "needs `inline: [piece, axis]`"),
        ("waits: time, does: signal, pops: [{a: number}]", "an opcode has one meaning"),
        ("compute: '1'", "an operator pushes its result"),
    ],
)
def test_an_opcode_that_cannot_be_honoured_stops_generation(tmp_path, fields, message):
    entry = f"- {{name: NEW, word: 0x100B0000, engines: {{ta: runs}}, doc: New., source: [IMP], {fields}}}"
    assert message in mistakes_after(tmp_path, "opcodes.yaml", entry)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            "title: New, mask: 0xFFFFFFFF, duplicate_binds: last, doc: New., source: [IMP]",
            "new has 0 entries in semantics.yaml",
        ),
        (
            "like: new, title: New, mask: 0xFFFFFFFF, duplicate_binds: last, doc: New., source: [IMP]",
            "an earlier engine",
        ),
        ("like: ta, threads: 0", "`slots` needs `threads` for new"),
        ("like: ta, lacks: [FLY]", "'FLY' is no opcode, port, flag or call-in"),
        ("like: ta, lacks: [PUSH_CONST]", "new lacks PUSH_CONST, which every script needs"),
        ("like: spring, stack_limit: 9", "list new under {engine}-stack-limit"),
    ],
)
def test_an_engine_that_cannot_be_honoured_stops_generation(tmp_path, fields, message):
    assert message in mistakes_after(tmp_path, "engines.yaml", f"- {{name: new, {fields}}}")


def test_a_formula_reads_only_what_the_world_has(tmp_path):
    entry = "- {number: 900, name: LUCK, engines: {ta: get}, formula: world.luck, doc: Luck., source: [IMP]}"
    assert "`world` has no 'luck'" in mistakes_after(tmp_path, "ports.yaml", entry)
