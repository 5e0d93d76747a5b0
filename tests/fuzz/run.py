#!/usr/bin/env python3
"""Fuzzes the parsers: a fixed number of inputs from a fixed seed, or for as long as asked."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LONGEST_INPUT = 1200


def texts(pattern):
    return [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob(pattern))]


def source_seeds():
    """Small pieces, since a mutation of a long program is nearly always a syntax error."""
    tables = "\n".join(texts("tests/language/values/*.txt"))
    scripts = "\n\n".join(texts("tests/language/scripts/*.jl") + texts("docs/lessons/*.jl"))
    pieces = re.sub(r"(?m)^#.*\n", "", scripts).split("\n\n")
    return re.findall(r"(?m)^(.*)  ==> ", tables) + pieces


def schedule_seeds():
    steps = '[{"thread": 1, "step": 2, "run": 3}, {"thread": 2, "step": 9, "collect": true}]'
    stored = texts("tests/diagnosis/samples/schedule-*.json")
    inline = [re.sub(r'"script": ".*"', '"script": null', text) for text in stored]
    return stored + [text.replace('"departures": []', f'"departures": {steps}') for text in inline]


# For each parser, its first inputs and the number of inputs in a quick run.
PARSERS = {
    "source": (source_seeds, 2_000),
    "scenario": (lambda: texts("tests/scenarios/**/*.jl"), 30_000),
    "schedule": (schedule_seeds, 50_000),
}


def build():
    """In a folder of its own, where all the runtime is instrumented, and not the parsers alone."""
    folder = ROOT / "build-fuzz"
    if not (folder / "build.ninja").exists():
        options = ["-Doptimization=1", "-Db_sanitize=address,undefined", "-Db_lundef=false"]
        options.append("-Dc_args=-fsanitize=fuzzer-no-link -fno-sanitize-recover=all")
        compiler = {**os.environ, "CC": "clang"}
        subprocess.run(["meson", "setup", *options, folder, ROOT], env=compiler, check=True)
    subprocess.run(["ninja", "-C", folder, "fuzzers"], check=True)
    return folder / "tests/fuzz"


def fuzz(fuzzer, seconds):
    """A long run adds to the inputs that the last one kept, beside the fuzzer."""
    seeds, count = PARSERS[fuzzer.name]
    options = [
        f"-max_len={LONGEST_INPUT}",
        "-timeout=60",
        "-print_funcs=0",
        f"-artifact_prefix={fuzzer}-",
    ]
    if seconds:
        kept = Path(f"{fuzzer}-corpus")
        kept.mkdir(exist_ok=True)
        options += [f"-max_total_time={seconds}", kept]
    else:
        options += [f"-runs={count}", "-seed=1", "-reload=0", "-verbosity=0"]
    with tempfile.TemporaryDirectory() as folder:
        for index, seed in enumerate(seeds()):
            Path(folder, str(index)).write_text(seed, encoding="utf-8")
        return subprocess.run([fuzzer, "-print_final_stats=1", *options, folder]).returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, help="for each parser")
    parser.add_argument("--built", type=Path, metavar="FOLDER", help="has the fuzzers already")
    parser.add_argument("parsers", nargs="*", help=f"of {', '.join(PARSERS)}; all by default")
    options = parser.parse_args()
    if not set(options.parsers) <= set(PARSERS):
        parser.error(f"the parsers are {', '.join(PARSERS)}")
    folder = options.built or build()
    return any([fuzz(folder / name, options.seconds) for name in options.parsers or PARSERS])


if __name__ == "__main__":
    sys.exit(main())
