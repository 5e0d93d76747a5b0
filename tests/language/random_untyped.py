#!/usr/bin/env python3
"""Checks that guesses never change an answer, on random code whose types keep changing.

Each program runs with no guesses, with enough calls to be specialised again, and under stress.
"""

import argparse
import random
import subprocess
import sys
import tempfile

COMMON = ["1", "2", "-3", "0", "2.5"]
RARE = """0.0 0x03 true 1.5f0 :a 'c' "s" nothing (1,2) (1,2.0) [1,2] Any[1,2.5] 1:3 P(1,2.0)"""
PLACES = ["c.a", "c.b", "g", "v[1]", "d[:k]"]

# E is an expression, A an atom, V a value, P a place, X a variable, S statements and F a function.
EXPRESSIONS = """(E + E);(E + A);(E - E);(E * E);(E < E ? A : A);(E == E ? A : 1);max(E, E)
(E, E)[2];sum((E, E) .* A);P(E, E).u;get(table, (E, 1), E);clamp(E, 0, 5);(E isa Int ? A : E)
sum(z for z in (E, E));first([z for z in Any[E, E]]);abs(E);something(E, E);F(c, v, d, E)"""
SIMPLE = ["X = E", "X = E", "P = small(E)", "x, y = E, E", "x, y = pair(A, A)"]
COMPOUND = [
    "for i in 1:2\nS\nend",
    "for z in v\ny = z\nS\nx == 1 && break\nend",
    "for z in (x, y)\nx == 2 && continue\nS\nend",
    "for z in A\ny = z\nS\nend",
    "if E == A\nS\nelse\nS\nend",
    "try\nS\ncatch e\npush!(caught, typeof(e))\nend",
    "A === V && return E",
]

PRELUDE = """
mutable struct Cell; a; b; end
struct Both{T,U}; u::T; w::U; end
const caught, table = [], Dict((1, 1) => 7, (2, 1) => 2.5)
g, h = 1, 2.5
small(z) = z isa Number && !(abs(z) < 100) ? 1 : z
pair(a, b) = (a, b * h)
f0(c, v, d, p) = p
function go(a, b, w, p, rounds)
    for round in 1:rounds
        empty!(caught)
        global g = w
        result = try f3(Cell(a, b), Any[b, a], Dict{Symbol,Any}(:k => w), p) catch e; typeof(e) end
        round == rounds && println(repr((result, caught)))
    end
end
"""


def program(seed, many):
    choose = random.Random(seed).choice

    def fill(pattern, depth, function):
        def part(mark):
            if mark == "E" and depth:
                shape = choose(EXPRESSIONS.replace("\n", ";").split(";"))
                return fill(shape, choose(range(depth)), function)
            if mark in "EA":
                return choose([*PLACES, "h", "p", "x", "y", "x", "y", choose(COMMON)])
            if mark == "S":
                shapes = [choose(SIMPLE + COMPOUND * (depth > 1)) for _ in range(2)]
                return "\n".join(fill(shape, depth - 1, function) for shape in shapes)
            if mark == "V":
                return choose(choose([COMMON] * 3 + [RARE.replace("P", "Both").split()]))
            return choose({"P": PLACES, "X": "xy", "F": [f"f{i}" for i in range(function)]}[mark])

        pattern = pattern.replace("P(", "Both(")
        following = pattern[1:] + " "
        return "".join(
            part(mark) if mark in "EAVPXSF" and not after.isalpha() else mark
            for mark, after in zip(pattern, following)
        )

    body = "(c, v, d, p)\nglobal g\nx, y = V, V\nS\nS\nreturn E\nend\n"
    functions = [f"function f{i}" + fill(body, 3, i) for i in (1, 2, 3)]
    calls = [fill("h = V; go(V, V, V, V, ", 0, 0) + f"{choose([1, 1, many])})\n" for _ in range(12)]
    return "".join([PRELUDE, *functions, *calls])


def output(command, text):
    with tempfile.NamedTemporaryFile("w", suffix=".jl") as file:
        file.write(text)
        file.flush()
        done = subprocess.run([*command, file.name], capture_output=True, text=True, timeout=300)
    return done.returncode, done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stillpoint", help="the command; without it, print the programs")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    failures = 0
    for seed in range(options.seed, options.seed + options.count):
        if not options.stillpoint:
            print(program(seed, 6000))
            continue
        plain = output([options.stillpoint, "--unoptimized"], program(seed, 1))
        hot = output([options.stillpoint], program(seed, 6000))
        stressed = output([options.stillpoint, "--gc-stress"], program(seed, 3))
        if plain[0] or len(plain[1].splitlines()) != 12 or not plain == hot == stressed:
            print(f"seed {seed}\n  plain: {plain}\n  hot: {hot}\n  stressed: {stressed}")
            failures += 1
    if options.stillpoint:
        print(f"{options.count - failures} of {options.count} programs agree")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
