import pytest
from cobkit.generated.profiles import ENGINES
from helpers import build
from hypothesis import given
from hypothesis import strategies as st
from strategies import streams

import cobkit
from cobkit.ir.call_graph import CallGraph, callees_of, callers_of
from cobkit.ir.cfg import ELSEWHERE, basic_blocks, stack_depths, successors
from cobkit.ir.const_eval import evaluate, outcome
from cobkit.ir.def_use import arguments_of, reads, referenced, written
from cobkit.ir.flow_graph import Budget, FlowGraph
from cobkit.ir.kinds import STATIC, parameters_of, variable_kinds
from cobkit.ir.lift import lift
from cobkit.ir.signal_masks import SignalMasks


def lifted(scripts, engine="spring"):
    return lift(build("piece base; static-var a, b;\n" + scripts, engine=engine).cob, ENGINES[engine])


def function_of(listing):
    return lift(cobkit.assemble(".statics 1\n.script F\n" + listing.replace(";", "\n")).cob, ENGINES["ta"]).functions[0]


@given(streams(), st.sampled_from(list(ENGINES.values())))
def test_statements_and_blocks_cover_any_code(cob, engine):
    position = 0
    for function in lift(cob, engine).functions:
        for index, statement in enumerate(function.statements):
            assert (statement.position, function.index_of(position)) == (position, index)
            assert statement.nodes[-1].position == statement.last
            position = statement.end
        assert position == function.code_end
        position = function.end
        blocks = basic_blocks(function)
        assert [i for block in blocks.values() for i in range(block.start, block.stop)] == [
            *range(len(function.statements))
        ]
        assert {at for block in blocks.values() for at in block.successors} <= {
            *blocks,
            len(function.statements),
            ELSEWHERE,
        }
    assert position == len(cob.words)


def test_a_statement_is_a_tree_with_its_constants_worked_out():
    statement = lifted("F() { a = (2 + 3) * b - 1 / 0; }").functions[0].statements[0]
    product, quotient = statement.arguments[0].arguments
    assert [argument.value for argument in product.arguments] == [5, None]
    assert (product.value, quotient.value) == (None, None)
    assert (reads(statement), written(statement)) == ({("static", 1)}, ("static", 0))
    assert evaluate(statement, {("static", 1): 4})[arguments_of(statement)[0].arguments[0]] == 20


def test_a_very_deep_constant_has_a_value():
    function = function_of("PUSH_CONST 1;" + "PUSH_CONST 1;ADD;" * 5000 + "SLEEP")
    assert function.statements[0].arguments[0].value == 5001


def test_a_jump_into_a_statement_splits_it():
    function = function_of("PUSH_CONST 1;inside: PUSH_CONST 2;ADD;SLEEP;JUMP inside")
    assert [(s.needs, s.net, s.is_tree) for s in function.statements] == [(0, 1, False), (1, -1, False), (0, 0, True)]
    assert stack_depths(function) == ({0: 0, 1: 1, 2: 0}, [1])


def test_the_flow_graph_decides_constant_tests():
    function = lifted("F() { while (TRUE) { if (a) { sleep 1; } } hide base; }").functions[0]
    graph = FlowGraph(function, Budget())
    assert (successors(function, 0), graph.after(0), graph.after(1)) == ((1, 4), (1,), (2, 3))
    assert (list(graph.reached), graph.tests, graph.can_end) == ([0, 1, 2, 3], [0, 1], False)
    assert [(loop.start, loop.stop) for loop in graph.loops] == [(0, 4)]
    assert (graph.taken(1, 0), graph.taken(1, 7)) == (3, 2)


def test_a_search_can_stay_within_a_loop():
    graph = FlowGraph(lifted("F() { while (a) { sleep 1; } hide base; show base; }").functions[0], Budget())
    assert list(graph.reach([0], set(), graph.loops[0])) == [0, 1, 2, 3]
    assert list(graph.reach([0], {1})) == [0, 1, 3, 4, 5]


def test_statements_that_share_a_pattern_keep_their_own_values():
    module = lifted("F() { turn base to x-axis 1 + 2 speed a; turn base to x-axis 3 + 4 speed a; b = a * 2; }")
    graph = FlowGraph(module.functions[0], Budget())
    assert [graph.operand(index, -1) for index in graph.animations] == [3, 7]
    assert [outcome(graph.statements[2], {("static", 0): value}) for value in (1, 2, 1)] == [2, 4, 2]
    assert outcome(graph.statements[2], {}) is None
    assert (referenced(module.functions, "static"), referenced(module.functions, "piece")) == ({0, 1}, {0})


def test_a_read_may_come_before_any_store():
    graph = FlowGraph(lifted("F() { var x; if (a) { x = 1; } sleep x; x = 2; sleep x; }").functions[0], Budget())
    assert graph.stores == {("local", 0): [2, 4]}
    assert graph.unset_reads(("local", 0)) == [3]


def test_calls_and_masks_pass_between_scripts():
    scripts = "Wait() { sleep 1; } Run() { call-script Wait(); } Create() { set-signal-mask 4; start-script Run(); } Dead() { signal 2; }"
    graph = CallGraph(lifted(scripts))
    wait, run, create, _ = graph.procedures
    assert graph.live == callees_of([create]) == {create, run, wait}
    assert graph.pausing == callers_of([wait], starts=False) == {wait, run}
    masks = SignalMasks(graph)
    assert (masks.at(wait, 0), masks.sent) == ({4}, 2)


@pytest.mark.parametrize(
    ("statements", "kinds"),
    [
        ("turn base to x-axis a + <5> now; move base to x-axis b now;", {0: "angle", 1: "distance"}),
        ("a = b; turn base to x-axis a now;", {0: "angle", 1: "angle"}),
        ("turn base to x-axis a now; move base to x-axis a now; turn base to x-axis b * 2 now;", {}),
    ],
)
def test_variables_have_the_kind_that_their_uses_agree_on(statements, kinds):
    module = lifted(f"F() {{ {statements} }}")
    assert variable_kinds(module, parameters_of(module)) == {(STATIC, number): kind for number, kind in kinds.items()}
