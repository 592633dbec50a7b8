"""A Lua script does what it did in a running Spring 106. docs/engines.md says how to record the traces again."""

import pytest
from cobkit.generated.profiles import ENGINES
from helpers import ROOT

from conformance.own_cases import TOPICS
from conformance.replay import first_mismatch
from conformance.traces import Trace, load_traces

ENGINE = ENGINES["spring106"]
TRACES = {trace.case.name: trace for trace in load_traces(ROOT / "conformance/spring106-lua.jsonl.xz")}


@pytest.mark.parametrize("path", sorted(TOPICS.glob("*.lua")), ids=lambda path: path.stem)
def test_a_topic(path):
    trace = TRACES[path.name]
    assert trace.case.source == path.read_text(encoding="utf-8"), "the script has changed since it was recorded"
    assert trace.poses and trace.probes
    assert first_mismatch(trace, ENGINE) is None


def test_a_sleep_that_is_one_frame_longer_shows():
    trace = TRACES["sleep.lua"]
    case = trace.case._replace(source=trace.case.source.replace("65, 66", "66, 66"))
    assert first_mismatch(Trace(**vars(trace) | {"case": case}), ENGINE).tick == 1
