"""What the tests of `diagnose` share: students' files with changes planted in them, and their interpreters."""

import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from command import CommandTest

STUDENTS = Path(__file__).parent / "students"


def has_numpy(python):
    return subprocess.run([python, "-c", "import numpy"], capture_output=True, check=False).returncode == 0


PYTHON = next(filter(has_numpy, filter(shutil.which, [sys.executable, "python3", "/usr/bin/python3"])), None)
needs_numpy = unittest.skipUnless(PYTHON, "no Python has numpy")
needs_octave = unittest.skipUnless(shutil.which("octave"), "octave is not installed")


def changed(name, changes=None):
    """The text of one of the students' files, with each old text replaced by its new one."""
    text = (STUDENTS / name).read_text()
    for old, new in (changes or {}).items():
        assert old in text, old
        text = text.replace(old, new)
    return text


class DiagnoseTest(CommandTest):
    def write(self, name, text, encoding="utf-8"):
        (self.folder / name).write_bytes(text.encode(encoding))
        return name

    def expect(self, arguments, verdict, mistakes=(), *phrases):
        """Diagnoses a file or folder, which must get this verdict, these ids, and these phrases in its message."""
        before = sorted(self.folder.rglob("*"))
        answer = self.json_of("diagnose", *arguments, exit_code=0 if verdict == "correct" else 1)
        self.assertEqual((answer["verdict"], answer["mistakes"]), (verdict, list(mistakes)), answer["message"])
        for phrase in phrases:
            self.assertIn(phrase, " ".join(answer["message"].split()))
        self.assertEqual(sorted(self.folder.rglob("*")), before, "it wrote in the student's folder")
        return answer
