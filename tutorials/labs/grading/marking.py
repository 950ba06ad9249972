"""Runs each part of a lab in a process of its own, so that a crash or an endless loop costs only that part."""

import os
import re
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from labs import Lab, Part

# The limit is on processor time, so that a busy machine costs no marks. The clock catches only an answer that waits.
CPU_SECONDS = 2
CLOCK_SECONDS_FOR_EACH = 15
FILE_BLOCKS = 20_000
PRINTED_BYTES_SHOWN = 2000


@dataclass(frozen=True)
class Mark:
    part: Part
    outcome: str  # passed, wrong, not written yet, threw, crashed, out of time, or not run
    hint: str = ""
    printed: str = ""

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def points(self) -> int:
        return self.part.points if self.passed else 0


def mark_parts(lab: Lab, program: Path, seconds: int = CPU_SECONDS) -> list[Mark]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda part: mark_part(part, program, seconds), lab.parts()))


def mark_part(part: Part, program: Path, seconds: int) -> Mark:
    limits = f'ulimit -c 0; ulimit -f {FILE_BLOCKS}; ulimit -t {seconds + 1}; ulimit -S -t {seconds}; exec "$@"'
    # In doctest's filter a comma separates names, and ? stands for any one character.
    options = [f"--test-case={part.test_case.replace(',', '?')}", "--reporters=xml", "--out=report.xml"]
    with tempfile.TemporaryDirectory(dir=program.parent) as name:
        folder = Path(name)
        with (folder / "printed.txt").open("wb") as printed:
            try:
                status = subprocess.run(
                    ["sh", "-c", limits, "sh", str(program), *options],
                    cwd=folder,
                    env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                    stdin=subprocess.DEVNULL,
                    stdout=printed,
                    stderr=printed,
                    timeout=CLOCK_SECONDS_FOR_EACH * seconds,
                    check=False,
                ).returncode
            except subprocess.TimeoutExpired:
                status = -signal.SIGXCPU
        outcome, hint = read_report(folder / "report.xml") or read_death(status, seconds, end_of(folder / "hint.txt"))
        return Mark(part, outcome, hint, end_of(folder / "printed.txt"))


def end_of(path: Path) -> str:
    data = path.read_bytes() if path.exists() else b""
    cut = "…" if len(data) > PRINTED_BYTES_SHOWN else ""
    return cut + data[-PRINTED_BYTES_SHOWN:].decode(errors="replace").rstrip()


def without_xtensors_place(text: str) -> str:
    """xtensor's checks give their own file and line, which is no place in the answer."""
    text = re.sub(r"^.*\bxtensor/.*:\d+: (check failed\s*)?", "", text)
    return re.sub(r"\n.*\bxtensor/.*\(\d+\)$", "", text)


def read_report(path: Path) -> "tuple[str, str] | None":
    """The outcome and hint in doctest's report, or None if the test case did not run to its end."""
    try:
        case = next(case for case in ElementTree.parse(path).iter("TestCase") if case.get("skipped") != "true")
    except (OSError, ElementTree.ParseError, StopIteration):
        return None
    for event in case.iter():
        context = [(info.text or "").strip() for info in event.findall("Info")]
        if event.tag == "Exception":
            text = (event.text or "").strip()
            if text.endswith("is not written yet."):
                return "not written yet", text
            return "threw", f"Your code threw an exception: {without_xtensors_place(text)}"
        if event.tag == "Message" and event.get("type") != "WARNING":
            return "wrong", "\n".join([*context, event.findtext("Text", "").strip()])
        if event.tag == "Expression" and event.get("success") == "false" and "WARN" not in event.get("type", ""):
            wanted, found = (event.findtext(tag, "").strip() for tag in ("Original", "Expanded"))
            return "wrong", "\n".join([*context, event.findtext("Exception", "").strip() or f"{wanted} fails: {found}"])
    return ("passed", "") if case.find("OverallResultsAsserts[@test_case_success='true']") is not None else None


def read_death(status: int, seconds: int, hint: str) -> tuple[str, str]:
    if status == -signal.SIGXCPU:
        return "out of time", f"It had not finished after {seconds} s. " + (hint or "Does every loop end?")
    if status == -signal.SIGXFSZ:
        return "crashed", "It was stopped after printing megabytes. " + (hint or "Does every loop end?")
    cause = signal.strsignal(-status) if status < 0 else f"exit code {status}"
    usual = "Look for an index out of range, a null pointer, endless recursion or a call of exit."
    return "crashed", f"The program ended early ({cause}). " + (hint or usual)
