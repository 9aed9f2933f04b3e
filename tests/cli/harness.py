"""Runs the program that WARPEMU names, as a user would, in a folder of its own."""

import contextlib
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROGRAM = os.environ["WARPEMU"]
# The words that start a Python which can load the libraries, even sanitized ones.
PYTHON = f"{os.environ.get('PRELOADING', '')} {shlex.quote(sys.executable)}"
KERNELS = Path(__file__).with_name("kernels.ptx")
IDLE = "run k.ptx --kernel idle"
AXPY = "run k.ptx --kernel axpy --block 4 --buffer x=f32:4:iota --buffer y=f32:4:1"


def command_of(line: str) -> list[str]:
    return [PROGRAM, *shlex.split(line)]


def small_disk(size: int) -> dict[str, Any]:
    """Options for `subprocess`."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(contextlib.chdir(self.folder))
        shutil.copy(KERNELS, "k.ptx")

    def warpemu(self, line: str, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(command_of(line), stderr=subprocess.PIPE, text=True, timeout=120, **options)
        self.assertEqual(result.returncode, status, f"{line}\n{result.stderr}")
        return result

    def prints(self, line: str, output: str) -> None:
        self.assertEqual(self.warpemu(line).stdout, output + "\n")

    def fails(self, line: str, *parts: str, status: int = 2) -> None:
        """The command prints nothing, and its complaint has all the parts."""
        result = self.warpemu(line, status)
        self.assertEqual(result.stdout, "")
        for part in ("error: ", *parts):
            self.assertIn(part, result.stderr)
