"""Runs make_examples, whose path Meson gives as the test's argument."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

MAKE_EXAMPLES = Path(sys.argv.pop(1)).resolve()
MARKUP = '</script><b>"&'


def folder_of(*command, **options):
    """A new folder in which the command has run. It lasts until the end of the file's tests."""
    folder = tempfile.TemporaryDirectory(prefix="chalkgrad test ")
    unittest.addModuleCleanup(folder.cleanup)
    subprocess.run(command, cwd=folder.name, check=True, stdout=subprocess.DEVNULL, **options)
    return Path(folder.name)
