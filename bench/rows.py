"""What is compared with what. A figure is a cost, so a ratio above 1 is in Stillpoint's favour."""

from pathlib import Path
from typing import NamedTuple


class Figure(NamedTuple):
    engine: str
    program: str
    # "time" and "memory" are of the whole process. A program reports others as `name: number` on
    # standard error, in nanoseconds.
    name: str = "time"


class Row(NamedTuple):
    title: str
    ours: Figure
    peers: list[Figure]  # The best one counts.
    target: float | None


def against(title: str, program: str, name: str, peers: list[str], target: float | None) -> Row:
    figures = [Figure(peer, program, name) for peer in peers]
    return Row(title, Figure("Stillpoint", program, name), figures, target)


def policy(title: str, engine: str, program: str, name: str) -> Row:
    return Row(title, Figure(engine, program, name), [Figure("Stillpoint", program, name)], None)


def embedded(title: str, name: str, target: float) -> Row:
    ours, lua = (Figure(f"{api}'s C API", "embedding", name) for api in ["Stillpoint", "Lua"])
    return Row(title, ours, [lua], target)


LUAJIT = ["luajit -joff"]
INTERPRETERS = LUAJIT + ["CPython"]
COMPUTE = ["fib", "nbody", "spectral", "fannkuch", "mandelbrot"]
EVERYDAY = ["strings", "dict", "sorting", "closures", "errors", "dispatch", "globals"]
SHAPES = ["tree", "records", "graph", "list", "index", "search tree"]
# Nothing is tuned to these, and scripts/choose_pairs.py does not see them.
FRESH = sorted(file.stem for file in (Path(__file__).parent / "fresh").glob("*.jl"))
WIDER = """
    search evaluator distance sieve records
    queens events product machine trie
    life tokens balanced compress clusters
    document anagrams rays digits copying
    paths bodies memo table hashing
    cache heat sudoku grammar sampling
    islands derivative wrapping integrals agents
    knapsack huffman ranking streams fourier
    collatz matching game network signals
    encoding hull fractions ordering smoothing
    turing elimination markup bookings annealing
    spelling quadtree calendar hands pendulum
    ledger tape blur merging gradient
    attractor checkout circuit decoding election
    factorial flock genes inversions jugs
    marriages numerals options palindromes percolation
    sandpile shortcuts skyline tours witnesses
""".split()

ROWS = [
    against("GC-safe call, one integer", "calls", "tagged", ["Lua"], 5),
    against("GC-safe call, six mixed arguments", "calls", "mixed", ["Lua"], 5),
    against("GC-safe call, a struct each way", "calls", "structs", ["Lua"], 3),
    Row(
        "Cost of the tag, against the untagged call",
        Figure("Stillpoint", "calls", "tagged"),
        [Figure("Stillpoint", "calls", "untagged")],
        0.8,
    ),
    policy("GC-safe call with `--handshake=fence`", "with fences", "calls", "tagged"),
    against("Callback", "calls", "callback", ["Lua"], 3),
    against("Callback on an adopted thread", "calls", "adopted", ["Lua"], 3),
    against("Time to safepoint, median", "safepoint", "busy wait", ["Julia"], 5),
    against("Time to safepoint, 99th percentile", "safepoint", "busy tail", ["Julia"], 10),
    against("The median, with a core taken", "safepoint", "contended wait", ["Julia"], None),
    against("The 99th percentile, with a core taken", "safepoint", "contended tail", ["Julia"], 10),
    against("Cheapest collection, one busy thread", "safepoint", "busy pause", ["Julia"], 8),
    against("The same, 63 threads asleep in C", "safepoint", "crowded pause", ["Julia"], 20),
    *(against(program, program, "time", LUAJIT, 1) for program in COMPUTE),
    against("Binary trees", "trees", "time", LUAJIT, 2.5),
    against("Binary trees, memory", "trees", "memory", LUAJIT, 1),
    against("Binary trees, longest pause", "trees", "longest pause", ["Julia"], 10),
    *(against(f"Full collection: {name}", "marking", name, ["Julia"], 2) for name in SHAPES),
    *(against(f"Full collection: {name}", "marking", name, ["Go"], None) for name in SHAPES[:4]),
    *(against(program, program, "time", INTERPRETERS, 1) for program in EVERYDAY),
    against("Counting words", "words", "time", LUAJIT, 1.5),
    *(against(program, program, "time", LUAJIT, 1) for program in WIDER + FRESH),
    against("Spawn and fetch", "tasks", "spawn", ["CPython"], 2),
    against("Lock and unlock", "tasks", "locking", ["CPython"], 2),
    against("Channel round trip", "tasks", "channel", ["CPython"], 2),
    against("A tree of 200,000 tasks", "task_tree", "tasks", ["Julia"], 2),
    against("The same, memory", "task_tree", "memory", ["Julia"], 1),
    against("50,000 tasks on one event", "task_crowd", "tasks", ["Julia"], 2),
    against("The same, memory", "task_crowd", "memory", ["Julia"], 1),
    Row(
        "Two allocating tasks, against one",
        Figure("Stillpoint", "scaling", "each of two"),
        [Figure("Stillpoint", "scaling", "one task")],
        1.7,
    ),
    Row(
        "Binary trees with `--trace`",
        Figure("traced", "trees"),
        [Figure("Stillpoint", "trees")],
        0.91,
    ),
    policy("GC-safe call with `--trace`", "traced", "calls", "tagged"),
    embedded("Call from the host, against `lua_pcall`", "call", 2),
    embedded("Open and close a runtime", "open", 0.5),
    against("Start-up", "hello", "time", ["Lua"], 0.5),
    against("Start-up", "hello", "time", ["Julia"], 80),
]
