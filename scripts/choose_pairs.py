#!/usr/bin/env python3
"""Writes vm/optimize/pairs.h: the pairs that save most dispatches in bench/programs/.

It builds a command in build-pairs/ whose dispatch loop has no pairs, and counts the stretches of
instructions that run with no jump taken. Each program has an equal vote, however long it runs.
An instruction is written as its link and its opcode, such as `B:ADD`, or `-:ADD` with no link.
"""

import math
import os
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-pairs"
TABLE = ROOT / "vm/optimize/pairs.h"
PAIRS = 320
LONGEST = 4  # Instructions in one handler. It is GC_MOST_SWAPS.
LINK_WORTH = 1.5  # In dispatches.
RAREST = 0.0002  # A stretch with a smaller share of its program is not looked at.

# Threads may lose one another's counts, which does no harm.
COUNTER = """
#include "vm/interp/code.h"
enum { STRETCHES = 1 << 18, LONGEST = 64 };
static struct { uint64_t count; uint16_t opcodes[LONGEST], length; } stretches[STRETCHES];
static _Thread_local const VmInstruction *start;
static _Thread_local uint16_t opcodes[LONGEST], length;
__attribute__((noinline)) static void count_step(VmOpcode opcode, const VmInstruction *at) {
    if (at != start + length || length == LONGEST) {
        size_t i = ((uintptr_t)start + length) * 0x9e3779b97f4a7c15 >> 46;
        if (stretches[i].count++ == 0)
            __builtin_memcpy(stretches[i].opcodes, opcodes, sizeof opcodes),
                stretches[i].length = length;
        start = at, length = 0;
    }
    opcodes[length++] = opcode * VM_LINK_COUNT + vm_link_of(at);
}
#define VM_COUNT_STEP(opcode, at) count_step(opcode, at);
__attribute__((destructor)) static void print_counts(void) {
    for (int i = 0; i < STRETCHES; i++) {
        if (stretches[i].count)
            fprintf(stderr, "\\nstretch %lu", stretches[i].count);
        for (int j = 0; j < stretches[i].length; j++)
            fprintf(stderr, " %c:%s", "-BCD"[stretches[i].opcodes[j] % VM_LINK_COUNT],
                    vm_opcode_name(stretches[i].opcodes[j] / VM_LINK_COUNT));
    }
}
"""
# No pair goes on after one of these: it polls, or the next instruction is another function's.
ENDS_A_PAIR = re.compile("POLL.*|CALL|CALL_DYNAMIC|RETURN.*")

Opcodes = tuple[str, ...]
Shares = dict[Opcodes, float]  # How often each stretch runs, for each instruction of a program.


def build() -> None:
    BUILD.mkdir(exist_ok=True)
    (BUILD / "counter.h").write_text(COUNTER)
    command = [str(ROOT / "scripts/build"), f"-Dloop_header={BUILD}/counter.h"]
    subprocess.run(command, env=os.environ | {"BUILD": str(BUILD)}, check=True)
    subprocess.run(["ninja", "-C", BUILD, "bench"], check=True, stdout=subprocess.DEVNULL)


def shares(program: Path) -> Shares:
    environment = os.environ | {"BENCH_NATIVES": str(BUILD / "bench/libbench_natives.so")}
    command = [BUILD / "cli/stillpoint", program]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    counts: Counter[Opcodes] = Counter()
    for count, names in re.findall(r"^stretch (\d+) (.*)", run.stderr, re.M):
        counts[tuple(names.split())] += int(count)
    total = max(sum(len(each) * count for each, count in counts.items()), 1_000_000)
    return {each: n / total for each, n in counts.items() if len(each) * n / total > RAREST}


def extensions(pair: Opcodes, step: str) -> list[Opcodes]:
    """Gives the pairs that could run `step` after `pair`: with its link, and without."""
    if len(pair) == LONGEST or ENDS_A_PAIR.fullmatch(pair[-1][2:]):
        return []
    return [(*pair, each) for each in dict.fromkeys([step, "-" + step[1:]])]


def tiles(stretch: Opcodes, pairs: set[Opcodes]) -> list[Opcodes]:
    """Gives what each handler runs. Each takes the longest pair."""
    found: list[Opcodes] = []
    for step in stretch:
        longer = [pair for pair in extensions(found[-1], step) if pair in pairs] if found else []
        if longer:
            found[-1] = longer[0]
        else:
            found.append(("-" + step[1:],))
    return found


def cost(stretch: Opcodes, pairs: set[Opcodes]) -> float:
    found = tiles(stretch, pairs)
    return len(found) - LINK_WORTH * sum(step[0] != "-" for tile in found for step in tile)


def savings(stretch: Opcodes, pairs: set[Opcodes]) -> dict[Opcodes, float]:
    """Gives what each further pair would save. One that saves nothing yet may lead to a longer one
    that does, and so counts a little."""
    candidates, start = set(), 0
    for tile in tiles(stretch, pairs):
        for length, step in enumerate(stretch[start + 1 : start + len(tile) + 1], 1):
            candidates |= set(extensions(tile[:length], step)) - pairs
        start += len(tile)
    return {pair: cost(stretch, pairs) - cost(stretch, pairs | {pair}) + 0.3 for pair in candidates}


def choose(programs: list[Shares]) -> list[Opcodes]:
    """Adds the best pair again and again. Square roots favour one that many programs gain by."""
    pairs: set[Opcodes] = set()
    saved = {stretch: savings(stretch, pairs) for program in programs for stretch in program}
    for _ in range(PAIRS):
        votes: dict[Opcodes, float] = defaultdict(float)
        for program in programs:
            gains: dict[Opcodes, float] = defaultdict(float)
            for stretch, share in program.items():
                for pair, count in saved[stretch].items():
                    gains[pair] += share * count
            for pair, gain in gains.items():
                votes[pair] += math.copysign(abs(gain) ** 0.5, gain)
        best = max(sorted(votes), key=votes.__getitem__)
        pairs.add(best)
        for stretch in saved:
            if all(step[1:] in " ".join(stretch) for step in best):
                saved[stretch] = savings(stretch, pairs)
    return sorted(pairs)


def main() -> None:
    build()
    programs = [shares(program) for program in sorted((ROOT / "bench/programs").glob("*.jl"))]
    lines = ["#define VM_PAIRS(X)", "   "]
    for pair in choose(programs):
        _, *first, link, second = ":".join(pair).replace("-", "THEN").split(":")
        entry = f" X({'_'.join(first)}, {link}, {second})"
        if len(lines[-1] + entry) > 98:
            lines.append("   ")
        lines[-1] += entry
    head = TABLE.read_text().partition("#define")[0]
    TABLE.write_text(head + " \\\n".join(lines) + "\n// clang-format on\n")


if __name__ == "__main__":
    main()
