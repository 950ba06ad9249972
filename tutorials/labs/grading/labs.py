"""Finds the labs, and derives each one's skeleton from its solution."""

import re
from dataclasses import dataclass
from pathlib import Path

LABS = Path(__file__).resolve().parent.parent
ROOT = LABS.parent.parent

SOLUTION = re.compile(r"^( *)// BEGIN SOLUTION, in place of: (.*)\n(?:(?!.*SOLUTION).*\n)*? *// END SOLUTION$", re.M)


class Refusal(Exception):
    """Bad usage or a faulty lab, as opposed to a wrong answer."""


@dataclass(frozen=True)
class Part:
    name: str
    points: int
    test_case: str


@dataclass(frozen=True)
class Lab:
    folder: Path

    @property
    def number(self) -> int:
        return int(self.folder.name.partition("_")[0])

    @property
    def answer(self) -> Path:
        """The file that the student edits."""
        return self.folder.parent / f"lab{self.number}.cpp"

    @property
    def title(self) -> str:
        return self.skeleton().partition("\n")[0].removeprefix("// ")

    def skeleton(self) -> str:
        solution = self.folder / "solution.cpp"
        if not solution.exists():  # in a handout
            return (self.folder / "skeleton.cpp").read_text(encoding="utf-8")
        text, blocks = SOLUTION.subn(r"\1\2", solution.read_text(encoding="utf-8"))
        # A mistyped mark would hand the solution to the class.
        if blocks == 0 or re.search(r"(begin|end)\W*solution", text, re.I):
            raise Refusal(
                f'{solution}: each answer must stand between "// BEGIN SOLUTION, in place of: CODE" and '
                '"// END SOLUTION".'
            )
        return text

    def parts(self) -> list[Part]:
        """Read from the grader's text, because the marks are needed even when nothing can be run."""
        grader = self.folder / "grader.cpp"
        parts = []
        for line in re.findall(r"^\s*(TEST_CASE.*)", grader.read_text(encoding="utf-8"), re.M):
            match = re.match(r'TEST_CASE\("(([^"\\]+) \[(\d+) points?\])"\)', line)
            if not match:
                raise Refusal(f'{grader}: {line} must have the form TEST_CASE("name [3 points]").')
            parts.append(Part(match[2], int(match[3]), match[1]))
        if not parts:
            raise Refusal(f"{grader} has no TEST_CASE.")
        return parts


def all_labs() -> list[Lab]:
    return sorted((Lab(grader.parent) for grader in LABS.glob("[0-9]*_*/grader.cpp")), key=lambda lab: lab.number)


def lab_numbered(number: str) -> Lab:
    labs = {str(lab.number): lab for lab in all_labs()}
    if number not in labs:
        raise Refusal(f'there is no lab "{number}". The labs are {", ".join(labs)}.')
    return labs[number]
