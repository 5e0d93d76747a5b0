"""The kernel compiler and the simulated driver survive each request that fails."""

import os
import unittest

import tap
from injection import sweep

STILLPOINT = os.environ["STILLPOINT"]
# Thousands of its requests come from the arenas, which test_compiler.py sweeps in full.
os.environ["FAULT_FIRST"] = "16"

KERNEL = """
using CUDA
mark!(v, x) = (v[1] = x; nothing)
v = CuArray{Int}(undef, 1)
@cuda mark!(v, 3)
CUDA.launch(() -> nothing)
print(Array(v))
"""


class Faults(unittest.TestCase):
    def survives(self, kind):
        wrong = sweep([STILLPOINT, "--cuda=simulated", "-e", KERNEL], "[3]", kind)
        self.assertFalse(wrong, "\n".join(wrong))

    def test_memory(self):
        self.survives("memory")

    def test_threads(self):
        self.survives("thread")


if __name__ == "__main__":
    tap.main()
