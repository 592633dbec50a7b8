"""The public tree: parsing a file, editing its nodes and writing it back."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import EXAMPLE, ROOT, build

import cobkit
from cobkit.bos import ast

MANUAL = (ROOT / "docs" / "tree.md").read_text(encoding="utf-8")
HEAD = "#define SUM 1 + 2\n#define N 7\n#define TWO hide a; hide b;\n"


def pick(document, text):
    return next(node for node in document.find_all(ast.Node) if document.text_of(node) == text)


def test_the_example_of_the_manual(write, capsys):
    write("scripts/0.bos", "F() { sleep 150 }")
    write("scripts/a.bos", '#include "b.H"\n#define D 150\nF() { sleep 150; /* 150 */ sleep D; signal 150; }')
    write("scripts/b.H", "G()\n{\n  SLEEP  150 ;\n}")
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], {})
    assert "0.bos is left as it is" in capsys.readouterr().out
    assert Path("scripts/a.bos").read_text().endswith("D 150\nF() { sleep 100; /* 150 */ sleep D; signal 150; }")
    assert Path("scripts/b.H").read_text() == "G()\n{\n  SLEEP  100 ;\n}"


def test_the_manual_names_every_class_of_node():
    classes = {kind.__name__ for base in (ast.ExprNode, ast.StmtNode) for kind in base.__subclasses__()}
    assert [name for name in classes if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("cp1252", ""), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_every_other_byte_stays(tmp_path, encoding, mark, end):
    def data(text):
        return (mark + text.replace("\n", end) + "// mixed\n\x1a").encode(encoding)

    path = tmp_path / "a.bos"
    path.write_bytes(data("F() { /* \xe9 */\xa0sleep 1; // \xfc\n\tsleep 2;\n}\n"))
    document = cobkit.parse(path)
    assert not document.save()
    document.replace(pick(document, "1"), "50")
    document.insert_after(pick(document, "sleep 2;"), "sleep 3;")
    assert document.save()
    assert path.read_bytes() == data("F() { /* \xe9 */\xa0sleep 50; // \xfc\n\tsleep 2;\n\tsleep 3;\n}\n")


@pytest.mark.parametrize(
    ("before", "job", "old", "new", "after"),
    [
        ("a = b * 2;", "replace", "b", "c + 1", "a = (c + 1) * 2;"),
        ("a = b * 2;", "replace", "b", "(c) + (1)", "a = ((c) + (1)) * 2;"),
        ("a = b * 2;", "replace", "b", "SUM", "a = (SUM) * 2;"),
        ("a = b * 2;", "replace", "b", "N", "a = N * 2;"),
        ("a = b * 2;", "replace", "2", "-2", "a = b * -2;"),
        ("a = get b;", "replace", "b", "c + 1", "a = get (c + 1);"),
        ("sleep b;", "replace", "b", "c + 1", "sleep c + 1;"),
        ("sleep[1];", "replace", "[1]", "5", "sleep 5;"),
        ("sleep 1; sleep 2;", "replace", "sleep 1;", "sleep 3; // why", "sleep 3; // why\n sleep 2;"),
        ("if (a) sleep 1;", "replace", "sleep 1;", "sleep 2;", "if (a) sleep 2;"),
        ("if (a) sleep 1;", "replace", "sleep 1;", "sleep 2; sleep 3;", "if (a) { sleep 2; sleep 3; }"),
        ("if (a) sleep 1;", "replace", "sleep 1;", "TWO", "if (a) { TWO }"),
        ("if (a) b = 1; else;", "replace", "b = 1;", "if (c) b = 2;", "if (a) { if (c) b = 2; } else;"),
        ("for (a = 1;;) {}", "replace", "a = 1", "a = 2;", "for (a = 2;;) {}"),
        ("if (a) sleep 1;", "insert_before", "sleep 1;", "sleep 2;", "if (a) { sleep 2; sleep 1; }"),
        ("while (a) sleep 1;", "insert_after", "sleep 1;", "sleep 2;", "while (a) { sleep 1; sleep 2; }"),
        ("sleep 1;", "insert_before", "sleep 1;", "sleep 2;", "sleep 2; sleep 1;"),
    ],
)
def test_new_text_means_in_its_place_what_it_means_alone(write, before, job, old, new, after):
    document = cobkit.parse(write("a.bos", f"{HEAD}F() {{ {before} }}"))
    getattr(document, job)(pick(document, old), new)
    assert document.to_bytes().decode().replace("\r", "") == f"{HEAD}F() {{ {after} }}"


def test_new_nodes_keep_the_macros_of_their_old_parts(write):
    document = cobkit.parse(write("a.bos", HEAD + "F()\n{\n\tsleep SUM;\n\tsignal N;\n}"))
    delay, signal = pick(document, "SUM"), pick(document, "signal N;")
    document.replace(delay, ast.Binary(delay, "*", ast.Binary(ast.Number("3"), "-", ast.Name("N"))))
    document.replace(signal, ast.If(ast.Unary("!", delay), signal))
    assert document.text.endswith("\tsleep (SUM) * (3 - N);\n\tif (!(SUM))\n\t{\n\t\tsignal N;\n\t}\n}")


@pytest.mark.parametrize("gone", ["a", "c", "ab", "bc", "ca", "cba"])
def test_any_names_of_a_declaration_can_go(write, gone):
    document = cobkit.parse(write("a.bos", "static-var a, b, c;\nF() { }"))
    for name in gone:
        document.remove(pick(document, name))
    kept = ", ".join(name for name in "abc" if name not in gone)
    assert document.text == (f"static-var {kept};\n" if kept else "") + "F() { }"


def test_a_header_is_not_edited_through_its_includer(write):
    write("h.h", "G() { sleep 1; }")
    document = cobkit.parse(write("a.bos", '#include "h.h"\nF() { }'))
    assert document.find_all(ast.Number) == []
    with pytest.raises(cobkit.EditError, match=r"h\.h:1:13: .* parse that header"):
        document.replace(document.tree.find_all(ast.Number)[0], "2")


def test_nothing_is_written_if_the_result_is_broken_or_the_file_has_changed(write):
    path = write("a.bos", "F() { sleep 1; }")
    broken, late = cobkit.parse(path), cobkit.parse(path)
    broken.replace(pick(broken, "1"), "1 +")
    with pytest.raises(cobkit.EditError, match="the edited text has errors"):
        broken.save()
    with pytest.raises(cobkit.EditError, match="not inside the tree"):
        late.remove(pick(broken, "sleep 1;"))
    late.remove(pick(late, "sleep 1;"))
    path.write_text("F() { sleep 9; }")
    with pytest.raises(cobkit.CobkitError, match="has changed since"):
        late.save()
    assert path.read_text() == "F() { sleep 9; }"


@pytest.mark.parametrize("text", ["F() { sleep; }", "F() { else }", "F() {", '#include "gone.h"'])
def test_a_file_with_a_syntax_error_is_refused(write, text):
    with pytest.raises(cobkit.CobkitError, match=r"a\.bos:1"):
        cobkit.parse(write("a.bos", text))


def test_a_binary_is_edited_through_its_source(tmp_path):
    def compiled(delay, distance):
        text = f"piece a; F() {{ while (1) {{ sleep {delay}; move a to x-axis [{distance}] now; }} }}"
        return build(text, linear_scale=163840).data

    path = tmp_path / "a.cob"
    path.write_bytes(compiled(1, 2))
    document = cobkit.parse(path)
    document.replace(document.find_all(ast.CallExpr)[0].args[0], "2 + 3")
    with pytest.raises(cobkit.EditError, match="linear_scale=163840"):
        document.replace(document.find_all(ast.Number)[2], "[7]")
    document.save()
    assert path.read_bytes() == compiled("2 + 3", 2)
    document = cobkit.parse(path, cobkit.Settings(linear_scale=163840))
    document.replace(pick(document, "[2]"), "[7]")
    assert document.to_bytes() == compiled("2 + 3", 7)


def test_putting_each_node_in_its_own_place_changes_nothing(tmp_path):
    shutil.copytree(EXAMPLE / "scripts", tmp_path / "scripts")
    for path in (tmp_path / "scripts").rglob("*.bos"):
        document = cobkit.parse(path)
        for script in document.find_all(ast.ScriptDef):
            document.replace(script, script)
        assert document.to_bytes() == path.read_bytes()
