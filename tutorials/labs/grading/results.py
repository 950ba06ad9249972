"""A graded lab as text, as JUnit XML and as Gradescope's results.json."""

import json
import re
import textwrap
from dataclasses import dataclass
from xml.etree import ElementTree

from labs import Lab
from marking import Mark


@dataclass(frozen=True)
class Result:
    lab: Lab
    marks: list[Mark]
    note: str = ""  # why nothing was run, or the compiler's warnings

    @property
    def score(self) -> int:
        return sum(mark.points for mark in self.marks)

    @property
    def full_marks(self) -> int:
        return sum(mark.part.points for mark in self.marks)


def not_run(lab: Lab, reason: str) -> Result:
    return Result(lab, [Mark(part, "not run") for part in lab.parts()], reason)


def printable(text: str) -> str:
    """An answer may print any bytes, but XML cannot hold control characters and a terminal would obey them."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text.replace("\r\n", "\n"))


def feedback(mark: Mark) -> str:
    printed = f"\nYour code printed:\n{textwrap.indent(mark.printed, '  ')}" if mark.printed else ""
    return printable(mark.hint + printed).strip()


def as_text(result: Result) -> str:
    width = max(len(mark.part.name) for mark in result.marks)
    lines = [result.lab.title, ""]
    for mark in result.marks:
        lines.append(f"  {mark.part.name:{width}}  {mark.points:2}/{mark.part.points:<2}  {mark.outcome}")
    lines.append(f"  {'score':{width}}  {result.score:2}/{result.full_marks}")
    if result.note:
        lines += ["", printable(result.note)]
    failure = next((mark for mark in result.marks if not mark.passed), None)
    if failure and failure.hint:
        lines += ["", f"First to fix: {failure.part.name}", textwrap.indent(feedback(failure), "  ")]
    return "\n".join(lines)


def as_junit(result: Result) -> str:
    name = f"lab{result.lab.number}"
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name=name, tests=str(len(result.marks)))
    properties = ElementTree.SubElement(suite, "properties")
    ElementTree.SubElement(properties, "property", name="score", value=str(result.score))
    ElementTree.SubElement(properties, "property", name="max_score", value=str(result.full_marks))
    for mark in result.marks:
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=mark.part.test_case)
        if not mark.passed:
            kind = "failure" if mark.outcome in ("wrong", "not written yet") else "error"
            ElementTree.SubElement(case, kind, message=mark.outcome).text = feedback(mark) or printable(result.note)
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("errors", str(len(suite.findall("*/error"))))
    ElementTree.indent(suites)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(suites, encoding="unicode") + "\n"


def as_gradescope(result: Result) -> str:
    tests = [
        {
            "name": mark.part.name,
            "score": mark.points,
            "max_score": mark.part.points,
            "status": "passed" if mark.passed else "failed",
            "output": feedback(mark) or mark.outcome,
            "output_format": "text",
        }
        for mark in result.marks
    ]
    output = printable(result.note)
    if sum(bool(mark.hint) for mark in result.marks) > 1:
        output += "\nStart with the first part that fails. The hints of later ones assume that it is right."
    whole = {"score": result.score, "output": output.strip(), "output_format": "text", "tests": tests}
    return json.dumps(whole, indent=2) + "\n"
