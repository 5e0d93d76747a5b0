"""Runs the command that $STILLPOINT names."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = os.path.abspath(os.environ.get("STILLPOINT", "build/cli/stillpoint"))
BUILD = Path(COMMAND).parents[1]
ROOT = Path(__file__).resolve().parents[2]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def execute(self, *command, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "input": "", **options}
        return subprocess.run(command, cwd=self.folder, encoding="utf-8", timeout=60, **options)

    def command(self, *arguments, **options):
        return self.execute(COMMAND, *arguments, **options)

    def script(self, text, *options):
        self.save("script.jl", text)
        return self.command(*options, "script.jl")

    def expect(self, done, status, output=None, *complaints):
        self.assertEqual(done.returncode, status, done.stderr)
        if output is not None:
            self.assertEqual(done.stdout, output)
        for complaint in complaints:
            self.assertIn(complaint, done.stderr)
