#!/usr/bin/env python3
"""Runs each kind of load at 1x, 10x and 100x, and prints the processor time for each unit of it."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

ROOT = Path(__file__).resolve().parent.parent


def live_heap(n: int) -> str:
    return f"""
    mutable struct Link; next::Union{{Link,Nothing}}; end
    function grow(n); list = nothing; for _ in 1:n; list = Link(list); end; return list; end
    list = grow({n}); GC.gc()"""


def tasks(n: int) -> str:
    return f"""
    gate, arrived = Base.Event(), Channel{{Int}}(Inf)
    tasks = [Threads.@spawn (put!(arrived, i); wait(gate)) for i in 1:{n}]
    foreach(_ -> take!(arrived), tasks); GC.gc(); notify(gate); foreach(wait, tasks)"""


def methods(n: int) -> str:
    return "".join(f"struct S{i} end; f(::S{i}) = {i}; f(S{i}())\n" for i in range(n))


def script(n: int) -> str:
    return "".join(f"f{i}(x) = x + {i}; total = f{i}({i})\n" for i in range(n))


def statements(n: int) -> str:
    body = "".join(f"v{i} = x > {i} ? x : {i}; total += v{i}\n" for i in range(n))
    return f"function f(x); total = 0\n{body}total end; f(3)"


def dictionary(n: int) -> str:
    return f"d = Dict(i => i for i in 1:{n}); sum(i -> d[i], 1:{n})"


def finalizers(n: int) -> str:
    return f"kept = [finalizer(identity, Ref(i)) for i in 1:{n}]; empty!(kept); GC.gc()"


LOADS: list[tuple[str, int, Callable[[int], str]]] = [
    ("Live objects", 200_000, live_heap),
    ("Waiting tasks", 500, tasks),
    ("Methods of one function", 50, methods),
    ("Lines of script", 500, script),
    ("Branches in one function", 50, statements),
    ("Entries of a `Dict`", 50_000, dictionary),
    ("Finalizers", 20_000, finalizers),
]


def processor_seconds(command: list[str]) -> float:
    """Gives the least of five runs."""
    runs = []
    for _ in range(5):
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
        if status:
            raise SystemExit(f"{' '.join(command)} failed")
        runs.append(usage.ru_utime + usage.ru_stime)
    return float(min(runs))


def script_seconds(build: Path, text: str) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".jl") as file:
        file.write(text)
        file.flush()
        return processor_seconds([str(build / "cli" / "stillpoint"), file.name])


def print_row(title: str, base: int, seconds: Callable[[int], float]) -> None:
    """Leaves out the fixed cost, which a run with one unit shows."""
    fixed = seconds(1)
    each = [1e6 * (seconds(base * scale) - fixed) / (base * scale) for scale in (1, 10, 100)]
    print(f"| {title} | {base:,} | " + " | ".join(f"{time:.3g} µs" for time in each) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    build = parser.parse_args().build
    subprocess.run(["ninja", "--quiet", "-C", build, "bench"], check=True, capture_output=True)
    print("| Load | 1× is | Each at 1× | At 10× | At 100× |\n| --- | --- | --- | --- | --- |")
    for title, base, load in LOADS:
        print_row(title, base, lambda n: script_seconds(build, load(n)))
    handles = str(build / "bench" / "handles")
    print_row("Handles of a host", 20_000, lambda n: processor_seconds([handles, str(n)]))


if __name__ == "__main__":
    main()
