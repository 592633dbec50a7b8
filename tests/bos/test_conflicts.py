import pytest
from helpers import build, errors

import cobkit


@pytest.mark.parametrize("mark", ["<<<<<<< HEAD", "=======", ">>>>>>> main", "||||||| base"])
def test_a_mark_of_a_merge_conflict_is_refused(mark):
    text = f"A()\n{{\nsleep 1;\n{mark}\nsleep 2;\n}}\n"
    (error,) = errors(text)
    assert (error.span.line, "merge conflict" in error.message) == (4, True)
    with pytest.raises(cobkit.CobkitError, match="merge conflict"):
        cobkit.format_source(text)


def test_a_rule_in_a_comment_is_no_mark():
    assert build("/*\n=======\n*/\nA() { } // =======\n").cob.script_names == ("A",)
