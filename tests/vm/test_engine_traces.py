"""The machine does what a running Spring 106 did. docs/engines.md says how to record the traces again."""

import re

import pytest
from cobkit.generated.profiles import ENGINES
from cobkit.generated.rules import RULES
from helpers import ROOT

from codegen.load import load_entries
from conformance.own_cases import TOPICS
from conformance.replay import first_mismatch
from conformance.rule_trials import trials_of
from conformance.traces import load_traces, save_traces

ENGINE = ENGINES["spring106"]
TRACES = {trace.case.name: trace for trace in load_traces(ROOT / "conformance/spring106.jsonl.xz")}
RANDOM = [trace for name, trace in TRACES.items() if name.startswith("random-")]


@pytest.mark.parametrize("path", sorted(TOPICS.glob("*.bos")), ids=lambda path: path.stem)
def test_a_topic(path):
    trace = TRACES[path.name]
    assert trace.case.source == path.read_text(encoding="utf-8"), "the script has changed since it was recorded"
    assert trace.poses or trace.probes
    assert first_mismatch(trace, ENGINE) is None


def test_the_random_scripts():
    mismatches = {trace.case.name: mismatch for trace in RANDOM if (mismatch := first_mismatch(trace, ENGINE))}
    assert (len(RANDOM), mismatches) == (300, {})


@pytest.mark.parametrize("topic", ["threads", "move-turn", "ports"])
def test_the_traces_tell_spring_106_from_recoil(topic):
    assert first_mismatch(TRACES[f"{topic}.bos"], ENGINES["spring"])


def test_a_difference_is_named_with_its_tick_piece_and_instruction():
    trace = TRACES["wait-for.bos"]
    changed = type(trace)(**vars(trace) | {"poses": {**trace.poses, 2: [9, 1024]}})
    tick, message, position = first_mismatch(changed, ENGINE)
    assert (tick, message) == (2, "'arm' is at y-axis [1.233] in the engine, and at [0.467] in cobkit")
    assert "MOVE" in [step.mnemonic for step in trace.case.cob.instructions() if 0 <= step.position - position <= 4]


def test_traces_are_saved_whole(tmp_path):
    save_traces(tmp_path / "traces", RANDOM[:3])
    assert load_traces(tmp_path / "traces") == RANDOM[:3]


def test_each_topic_that_the_manual_names_has_a_script():
    named = set(re.findall(r"topics/([\w-]+\.bos)", (ROOT / "docs/engines.md").read_text(encoding="utf-8")))
    assert named == {path.name for path in TOPICS.glob("*.bos")}


def test_each_error_rule_was_tried_in_the_engine_or_says_why_not():
    rules = [rule for rule in RULES.values() if rule.severity == "error" and ENGINE.name in (rule.engines or ENGINES)]
    assert [rule.name for rule in rules if not rule.in_engine] == []


def test_the_examples_of_each_sighting_make_two_different_units():
    for sighting in load_entries(ROOT / "spec", "sightings"):
        if "test" in sighting:
            faulty, corrected = trials_of(sighting, 0)
            assert (faulty.script, faulty.definition) != (corrected.script, corrected.definition), sighting["rule"]
