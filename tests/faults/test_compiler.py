"""Each request for memory may fail while a script is read, compiled, printed or refused."""

import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import tap
from injection import runs, sweep

COMMAND = os.environ["STILLPOINT"]

LIBRARY = """
using Printf
struct Größe{T}; value::T; end
@printf("%5.2f %s ", 1.5, Größe(:a))
print(sort([3.5, -1e30]), uppercase("é"), parse(Float64, "1" * "0"^80))
try sin("a") catch e; e isa MethodError ? print(" ", !isempty(sprint(showerror, e))) : throw(e) end
"""

RETRY = """
attempt(f) = try f() catch e; e isa OutOfMemoryError ? attempt(f) : rethrow() end
const jobs = Any[() -> print(sum([1.5, 2]), Dict(1 => "a"))]
print("started ")
attempt(jobs[1])
"""


class Faults(unittest.TestCase):
    maxDiff = None

    def test_the_library(self):
        wrong = sweep(
            [COMMAND, "-e", LIBRARY], " 1.50 Größe{Symbol}(:a) [-1.0e30, 3.5]É1.0e80 true"
        )
        self.assertFalse(wrong, "\n".join(wrong))

    def test_reading_files(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "inner.jl").write_text("print(isabspath(@__DIR__))")
            Path(folder, "outer.jl").write_text('include("inner.jl")')
            wrong = sweep([COMMAND, Path(folder, "outer.jl")], "true")
        self.assertFalse(wrong, "\n".join(wrong))

    def test_an_error_still_fails(self):
        for number, done in runs([COMMAND, "-e", "f(x::Int) = x; f(1.5)"], "memory", lasts=False):
            self.assertIn(done.returncode, (1, 2), number)
            self.assertRegex(done.stderr, "MethodError|[mM]emory", number)

    @mock.patch.dict(os.environ, FAULT_FIRST="0")
    def test_a_script_catches_the_failure_and_compiles_again(self):
        outputs = [done.stdout for _, done in runs([COMMAND, "-e", RETRY], "memory", lasts=False)]
        self.assertGreater(outputs.count('started 3.5Dict(1 => "a")'), len(outputs) // 3)


if __name__ == "__main__":
    tap.main()
