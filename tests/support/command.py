"""Runs the chalkgrad command for the tests that use it from outside."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

CHALKGRAD = os.environ["CHALKGRAD"]
TEST_DATA = Path(os.environ["CHALKGRAD_TEST_DATA"]) if "CHALKGRAD_TEST_DATA" in os.environ else None
needs_test_data = unittest.skipUnless(TEST_DATA, "CHALKGRAD_TEST_DATA is not set")


class CommandTest(unittest.TestCase):
    """Each test gets an empty working folder, self.folder."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="chalkgrad test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_command(self, *arguments, exit_code=0, **options):
        command = [CHALKGRAD, *map(str, arguments)]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", check=False, **options)
        self.assertEqual(result.returncode, exit_code, result.stdout + result.stderr)
        return result

    def json_of(self, *arguments, **options):
        return json.loads(self.run_command(*arguments, "--json", **options).stdout)

    def assert_refused(self, arguments, *phrases):
        """The command exits with 2, and its one message holds each phrase."""
        result = self.run_command(*arguments, exit_code=2)
        self.assertEqual(result.stderr.count("chalkgrad: "), 1, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)


def main():
    """Runs a file's tests; exit code 77 tells Meson that all of them were skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        raise SystemExit(1)
    raise SystemExit(77 if len(result.skipped) >= result.testsRun else 0)
