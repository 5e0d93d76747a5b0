#!/usr/bin/env python3
"""Times each job in library.txt at two sizes, beside CPython, and prints those that fall short.

A job falls short if it is slower than CPython at the larger size, or if its time for each element
more than triples from the smaller size. CPython comes from $PYTHON, or is this one.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from manual import replace_table

HERE = Path(__file__).resolve().parent
SIZES = [5_000, 50_000]
MOST_GROWTH = 3

# A round repeats the job for two milliseconds, so that it pays for its share of collections.
# The least of five rounds counts. Making the job's arguments is not timed.
JULIA_TIMER = """
using Printf
function measure(job, arguments)
    foreach(_ -> zeros(50_000), 1:200) # The heap's first use of a page is no job's cost.
    least = Inf
    for _ in 1:5
        spent, count, start = 0.0, 0, time_ns()
        while count == 0 || time_ns() - start < 2_000_000
            spent += once(job, arguments())
            count += 1
        end
        least = min(least, spent / count)
        least > 1e9 && break
    end
    println(least)
end
@noinline once(job, arguments) = (start = time_ns(); use(job(arguments...)); time_ns() - start)
@noinline use(result) = nothing # Or a job that has no effect would be left out.
"""
PYTHON_TIMER = """
import bisect, codecs, copy, functools, heapq, math, operator, os, pathlib, random, re, sys
from array import array
from collections import Counter, OrderedDict, deque
from io import BytesIO, StringIO
from itertools import *
from time import perf_counter_ns as time_ns
def measure(job, arguments):
    least = math.inf
    for _ in range(5):
        spent, count, start = 0, 0, time_ns()
        while count == 0 or time_ns() - start < 2_000_000:
            spent += once(job, arguments())
            count += 1
        least = min(least, spent / count)
    print(least)
def once(job, arguments):
    start = time_ns()
    job(*arguments)
    return time_ns() - start
"""


class Job(NamedTuple):
    group: str
    julia: str
    python: str


class Result(NamedTuple):
    job: Job
    nanoseconds: float  # For each element, at the larger size.
    growth: float
    ratio: float | None

    def falls_short(self) -> bool:
        return self.growth > MOST_GROWTH or (self.ratio or 1) < 1


def read_lines() -> list[Job]:
    jobs, group = [], ""
    for line in (HERE / "library.txt").read_text(encoding="utf-8").splitlines():
        if heading := re.fullmatch(r"\[([a-z]+( and [a-z]+)?)\]", line):
            group = heading[1]
        elif line and not line.startswith("#"):
            julia, _, python = line.partition(" ~ ")
            jobs.append(Job(group, julia, python))
    return jobs


LINES = read_lines()
INPUTS = {line.julia.split(" = ")[0]: line for line in LINES if line.group == "inputs"}
COPIES = dict(line.julia.split(" = ") for line in LINES if line.group == "copies")
JOBS = [line for line in LINES if line.group not in ("inputs", "copies")]


def with_inputs(code: str, copy: str) -> tuple[str, str, str]:
    """Gives the parameters that `code` needs, the code, and the arguments for them."""
    used = set(re.findall(r"\w+", re.sub(r"""(['"])\w\b""", "", code)))
    names = ["n", *(name for name in [*INPUTS, *COPIES] if name in used)]
    arguments = [copy.format(COPIES[name]) if name in COPIES else f"the_{name}" for name in names]
    return ", ".join(names), code, ", ".join(arguments)


def julia_program(jobs: list[Job], size: int) -> str:
    lines = [JULIA_TIMER, f"the_n = {size}"]
    for name, line in INPUTS.items():
        parts = with_inputs(line.julia.partition(" = ")[2], "")
        lines.append("the_{} = (({}) -> {})({})".format(name, *parts))
    for job in jobs:
        parts = with_inputs(job.julia, "copy(the_{})")
        lines.append("measure(({},) -> ({}), () -> ({},))".format(*parts))
    return "\n".join(lines)


def python_program(jobs: list[Job], size: int) -> str:
    lines = [PYTHON_TIMER, f"the_n = n = {size}"]
    lines += [f"the_{name} = {name} = {line.python}" for name, line in INPUTS.items()]
    for job in jobs:
        parts = with_inputs(job.python, "the_{}.copy()")
        lines.append("def job({}):\n    {}\nmeasure(job, lambda: ({},))".format(*parts))
    return "\n".join(lines)


def run(command: str, program: str, jobs: list[Job]) -> dict[Job, float]:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".jl") as file:
        print(program, file=file, flush=True)
        output = subprocess.run([command, file.name], check=True, stdout=subprocess.PIPE).stdout
    return dict(zip(jobs, map(float, output.split()), strict=True))


def measure(stillpoint: str, jobs: list[Job]) -> list[Result]:
    small, large = (run(stillpoint, julia_program(jobs, size), jobs) for size in SIZES)
    matched = [job for job in jobs if job.python]
    peer = run(os.environ.get("PYTHON", sys.executable), python_program(matched, SIZES[1]), matched)
    return [
        Result(
            job,
            large[job] / SIZES[1],
            large[job] / small[job] * SIZES[0] / SIZES[1],
            peer[job] / large[job] if job.python else None,
        )
        for job in jobs
    ]


def table_of_jobs(results: list[Result]) -> str:
    lines = ["| Job | For each element | Growth | Against CPython |", "| --- " * 4 + "|"]
    for job, nanoseconds, growth, ratio in sorted(results, key=lambda each: each.ratio or 1):
        against = f"{ratio:.2f}×" if ratio else ""
        lines.append(f"| `{job.julia}` | {nanoseconds:.3g} ns | {growth:.1f} | {against} |")
    return "\n".join(lines) + "\n"


def table_of_groups(results: list[Result]) -> str:
    lines = ["| Group | Jobs | Beside CPython | Geometric mean | Under 1× |", "| --- " * 5 + "|"]
    for group in dict.fromkeys(each.job.group for each in results):
        members = [each for each in results if each.job.group == group]
        ratios = [each.ratio for each in members if each.ratio]
        mean, under = statistics.geometric_mean(ratios or [1]), sum(ratio < 1 for ratio in ratios)
        lines.append(f"| {group} | {len(members)} | {len(ratios)} | {mean:.2f}× | {under} |")
    return "\n".join(lines) + "\n"


def table_of_misses(results: list[Result]) -> str:
    """The jobs that fall short, worst first, three to a line."""
    cells = [
        f"`{job.julia}` {ratio or 1:.2f}×" + (f", grows {growth:.0f}×" * (growth > MOST_GROWTH))
        for job, _, growth, ratio in sorted(results, key=lambda each: each.ratio or 1)
    ]
    lines = ["| Jobs that fall short | | |", "| --- " * 3 + "|"]
    lines += [f"| {' | '.join(cells[at:at + 3])} |" for at in range(0, len(cells), 3)]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the jobs or groups that match")
    parser.add_argument("--stillpoint", default=str(HERE.parent / "build" / "cli" / "stillpoint"))
    parser.add_argument("--all", action="store_true", help="print every job")
    parser.add_argument("--manual", action="store_true", help="rewrite docs/speed.md's tables")
    options = parser.parse_args()
    jobs = [job for job in JOBS if re.search(options.pattern, f"{job.group} {job.julia}")]
    if not jobs or (options.manual and options.pattern):
        parser.error("--manual needs all the jobs" if jobs else "no job matches")
    results = measure(options.stillpoint, jobs)
    short = [each for each in results if each.falls_short()]
    print(table_of_groups(results), table_of_jobs(results if options.all else short), sep="\n")
    if options.manual:
        replace_table("Group", table_of_groups(results))
        replace_table("Jobs that fall short", table_of_misses(short))


if __name__ == "__main__":
    main()
