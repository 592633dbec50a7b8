"""The syntax tree: its shape, its names, its places, and printing it."""

import pytest
from cobkit.generated.profiles import DIALECTS

from cobkit.base.diagnostics import Span
from cobkit.base.settings import Settings
from cobkit.bos import ast, edits
from cobkit.bos.preprocessor import preprocess
from cobkit.bos.printer import print_lines, print_node
from cobkit.bos.program import parse_program
from cobkit.bos.sources import Source
from cobkit.bos.tree_builder import build_tree
from cobkit.bos.visitor import Visitor, path_to
from cobkit.workspace import Workspace

EVERYTHING = """\
piece base, tail-fin;
static-var health;
Create(a, b)
{
	var i;
	turn tail-fin to x-axis <-35> speed -[2.4] * -3;
	for (i = 0; i < 3; ++i)
	{
		if (NOT a AND !(b - 1))
			continue;
		else if (get HEALTH > health)
		{
			break;
		}
		else
			;
	}
	for (; ; )
		call-script Later();
	while (get UNIT_VALUE(4))
		start-script later(1, rand(1, <b>), base);
	top:
	__asm
	{
		POP_STACK
	}
	goto top;
	play-sound("boom", 1);
	return;
}
Later()
{
	return (0);
}"""


def tree(text, dialect="standard"):
    program = parse_program(preprocess(Source("a.bos", text), Settings(), 4, Workspace()))
    return build_tree(program, DIALECTS[dialect], "spring")


def shape(node):
    if isinstance(node, ast.Binary):
        return f"({shape(node.left)} {node.operator} {shape(node.right)})"
    if isinstance(node, ast.Unary):
        return f"({node.operator}{shape(node.operand)})"
    if isinstance(node, ast.CallExpr):
        return f"({node.keyword} {', '.join(map(shape, node.args))})"
    return shape(node.inner) if isinstance(node, ast.Group) else node.text


def covered(node):
    return node.span.text[node.span.column - 1 :][: node.span.width]


def named(root, text):
    return [node for node in root.walk() if print_node(node) == text]


def test_printing_a_tree_gives_its_source():
    assert print_node(tree(EVERYTHING)) == EVERYTHING


def test_each_node_knows_its_text():
    for node in tree(EVERYTHING).walk():
        if node.origin and not isinstance(node, ast.Verbatim):
            assert covered(node).removesuffix(";") == print_node(node).partition("\n")[0].removesuffix(";")


@pytest.mark.parametrize(
    ("text", "standard", "scriptor"),
    [
        ("a - b * c + d", "((a - (b * c)) + d)", "(a - ((b * c) + d))"),
        ("a || b && c", "(a || (b && c))", "((a || b) && c)"),
        ("1 + get a < 50", "((1 + (get a)) < 50)", "(1 + (get (a < 50)))"),
        ("!(a) && b == 1", "((!a) && (b == 1))", "(((!a) && b) == 1)"),
    ],
)
def test_operators_group_as_the_dialect_does(text, standard, scriptor):
    for dialect, expected in (("standard", standard), ("scriptor", scriptor)):
        value = tree(f"F() {{ x = {text}; }}", dialect).find_all(ast.Assign)[0].value
        assert (shape(value), print_node(value), covered(value)) == (expected, text, text)


def test_names_are_resolved():
    root = tree(EVERYTHING)
    kinds = {name.text: name.symbol and name.symbol.kind for name in root.find_all(ast.Name)}
    assert kinds == {
        "base": "piece",
        "tail-fin": "piece",
        "health": "static",
        "HEALTH": None,
        "top": "label",
        "Create": "script",
        "Later": "script",
        "later": "script",
        "a": "local",
        "b": "local",
        "i": "local",
    }
    first, second, third, _ = named(tree("static-var a; F() { a = 1; var a; } G() { a = 2; }"), "a")
    assert first.symbol is second.symbol is _.symbol is not third.symbol


def test_nodes_know_their_macro_header_and_comments(write):
    write("h.h", "#define B 5\n#define A B\n#define WAIT(t) sleep t * B\nG() { return 0; }\n")
    root = tree('#include "h.h"\n// Not this.\n\n// One.\n/* Two\n */\nF() {\n sleep A; // Three.\n WAIT(7);\n}')
    assert [(number.text, number.macro) for number in root.find_all(ast.Number)] == [
        *[("0", ""), ("5", "A"), ("7", ""), ("5", "B")]
    ]
    assert [call.macro for call in root.find_all(ast.CallExpr)] == ["", "", "WAIT"]
    header, own = root.statements
    assert (header.path, own.path) == ("h.h", "a.bos")
    assert [comment.text for comment in own.comments] == ["// One.", "/* Two\n */"]
    assert [[comment.text for comment in node.comments] for node in own.body.statements] == [["// Three."], []]


def test_a_visitor_sees_parents_and_can_skip():
    class Sleeps(Visitor):
        found = ()

        def visit_While(self, node):
            return False

        def visit_Number(self, node):
            self.found += ((node.value, self.parents[1].name.text),)

    visitor = Sleeps()
    visitor.visit(tree("F() { sleep 0x10; while (2) sleep 3; } G() { sleep [1.5]; }"))
    assert visitor.found == ((16, "F"), (1.5, "G"))


def test_the_path_to_a_place():
    path = path_to(tree("F() { sleep 1; }\nG() { if (a) sleep 2; }"), Span("a.bos", 2, 20))
    assert " ".join(type(node).__name__ for node in path) == "SourceFile ScriptDef Block If CallStmt CallExpr Number"


def test_deep_and_long_input_needs_no_recursion():
    root = tree("F() {" + "if (a) {" * 3000 + "a = 1" + " + 1" * 3000 + ";" + "}" * 3001)
    assert print_node(root).count("if (a)") == len(root.find_all(ast.If)) == 3000


def test_a_broken_source_still_has_a_tree():
    assert print_node(tree("piece a b;\n} F() { if (a) } else G() { sleep 1;")).split() == (
        ["piece", "a,", "b;", "F()", "{", "if", "(a)", ";", "}", "G()", "{", "sleep", "1;", "}"]
    )


def test_the_printer_gives_positions_and_keeps_an_else_with_its_if():
    name = ast.Name("a")
    inner = ast.If(name, ast.KeywordStmt("break", 3), None, 2)
    text, positions = print_lines((ast.If(name, inner, ast.Block((), 4, 5), 1),))
    assert text == "if (a)\n{\n\tif (a)\n\t\tbreak;\n}\nelse\n{\n}\n"
    assert positions == [1, 2, 2, 3, -1, 4, 4, 5]


MACROS = "#define N 5\n#define SUM 1 + 2\n#define WAIT(t) sleep t\n#define TWICE(t) t + t\n#define ID(t) t\n"


@pytest.mark.parametrize(
    ("body", "node", "expected"),
    [
        ("sleep N;", "5", "sleep X;"),
        ("sleep SUM;", "1 + 2", "sleep X;"),
        ("WAIT( N );", "5", "WAIT( X );"),
        ("WAIT(\n3);", "sleep 3", "X;"),
        ("sleep TWICE(3) /* c */;", "3 + 3", "sleep X /* c */;"),
        ("sleep SUM;", "2", "only a part of what the macro 'SUM' gives"),
        ("sleep SUM * 3;", "2 * 3", "only a part of what the macro 'SUM' gives"),
        ("sleep TWICE(3);", "3", "also stands for other code"),
        ("sleep ID(3) + 4;", "3 + 4", "inside the arguments of a macro"),
        ("sleep 3\n#if 0\n+ 1\n#endif\n;", "sleep 3;", "a # directive inside it"),
    ],
)
def test_an_edit_is_faithful_or_refused(body, node, expected):
    text = f"{MACROS}F() {{ {body} }}"
    target = named(tree(text), node)[0]
    if "X" in expected:
        assert edits.apply_edits(text, [edits.replace(target, "X")]) == f"{MACROS}F() {{ {expected} }}"
    else:
        with pytest.raises(edits.EditError, match=expected):
            edits.replace(target, "X")


def test_parentheses_go_into_the_macro():
    text = "#define M a - \\\n b * c + d\nF() { x = M; y = e * f + M; }"
    root = tree(text)
    found = [*edits.parenthesize(named(root, "a - b * c")[0]), *edits.parenthesize(named(root, "e * f")[0])]
    assert edits.apply_edits(text, found) == "#define M (a - \\\n b * c) + d\nF() { x = M; y = (e * f) + M; }"


def test_parentheses_go_around_a_parameter_but_not_into_its_argument():
    text = "#define R(x) a - x * 2\nF() { b = R(c); b = R(d + e); }"
    root = tree(text)
    assert "a - (x * 2)\n" in edits.apply_edits(text, edits.parenthesize(named(root, "c * 2")[0]))
    with pytest.raises(edits.EditError):
        edits.parenthesize(named(root, "e * 2")[0])


def test_insertions_and_removals_keep_the_layout():
    text = "static-var a, b, c;\r\nF()\r\n{\r\n\tsleep 1; // one\r\n\tsleep 2;\r\n\tif (a) sleep 3;\r\n}"
    declaration, script = tree(text).statements
    one, two, branch = script.body.statements
    found = [
        *[edits.remove(declaration.names[index], declaration) for index in (0, 2)],
        edits.insert_before(one, "hide a;"),
        edits.insert_after(one, "show a;"),
        edits.remove(two, script.body),
        edits.remove(branch.then, branch),
        edits.append(script.body, "return 0;"),
    ]
    assert edits.apply_edits(text, found).split("\r\n") == [
        *["static-var b;", "F()", "{", "\thide a;", "\tsleep 1; // one", "\tshow a;", "\tif (a) {}", "\treturn 0;", "}"]
    ]
    with pytest.raises(edits.EditError, match="another edit"):
        edits.apply_edits(text, [edits.replace(branch, ""), edits.replace(branch.then, "")])
