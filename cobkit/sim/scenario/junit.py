"""This module writes the results of scenarios as JUnit XML."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cobkit.base.diagnostics import printable
from cobkit.sim.scenario.runner import ScenarioResult

JUNIT_MARK = b' name="cobkit"'
"""Only our own reports hold this."""


def junit_of(files: dict[str, list[ScenarioResult]]) -> bytes:
    """Returns a report with a test suite for each file."""
    root = Element("testsuites", _totals([result for results in files.values() for result in results]), name="cobkit")
    for path, results in files.items():
        file = printable(path.replace("\\", "/"))
        suite = SubElement(root, "testsuite", _totals(results), name=file)
        for result in results:
            place = {"classname": file, "file": file, "line": str(result.span.line)}
            case = SubElement(suite, "testcase", place, name=printable(result.name), time=f"{result.seconds:.3f}")
            if result.problems:
                kind = "error" if result.is_broken else "failure"
                problem = SubElement(case, kind, message=printable(result.problems[0].message))
                problem.text = "\n".join(map(str, result.problems))
    indent(root)
    data: bytes = tostring(root, "utf-8", xml_declaration=True)
    return data + b"\n"


def _totals(results: list[ScenarioResult]) -> dict[str, str]:
    statuses = [result.status for result in results]
    return {
        "tests": str(len(results)),
        "failures": str(statuses.count("failed")),
        "errors": str(statuses.count("error")),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
