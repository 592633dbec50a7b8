"""A rule id that the spec lacks, or a rule that nothing reports, fails loudly."""

import ast
import re

import pytest
from cobkit.generated.rules import RULES
from helpers import ROOT

from cobkit.base.diagnostics import Diagnostic
from cobkit.lint import checker, registry

REPORTERS = {"Problem", "Diagnostic", "Violation", "Finding", "refusal", "report", "report_at", "crash"}
ID = re.compile(r"[a-z]+(-[a-z]+)+")


def test_a_check_cannot_name_an_unknown_rule():
    with pytest.raises(LookupError, match="no rule 'div-zer0'"):
        registry.check("div-zer0")(lambda context: iter(()))
    with pytest.raises(KeyError):
        checker.graded(Diagnostic("warning", "div-zer0", ""))


def test_a_rule_needs_a_check(monkeypatch):
    monkeypatch.setattr(registry, "RULES", {"new-rule": RULES["div-zero"]._replace(name="new-rule")})
    with pytest.raises(LookupError, match=r"'new-rule' .* has no check"):
        registry.require_checks(frozenset())


def test_every_id_that_the_code_reports_is_in_the_spec():
    used = set()
    for path in (ROOT / "cobkit").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2].strip("_") in REPORTERS:
                values = [*node.args, *[keyword.value for keyword in node.keywords]]
            elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).endswith("RULE"):
                values = [node.value]
            else:
                continue
            used.update(v.value for v in values if isinstance(v, ast.Constant) and ID.fullmatch(str(v.value)))
    assert len(used) > 30
    assert used - RULES.keys() == set()
