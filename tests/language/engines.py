"""Runs scripts on Stillpoint or on real Julia, and gives what each printed."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SKIPPED = 77


def find_julia():
    """Gives Julia's path, or ends the test as skipped."""
    julia = shutil.which(os.environ.get("JULIA", "julia"))
    if not julia:
        print("Julia is not on PATH, and JULIA does not name it")
        sys.exit(SKIPPED)
    return julia


def save(folder, scripts):
    paths = [Path(folder) / f"{index:06}.jl" for index in range(len(scripts))]
    for path, script in zip(paths, scripts):
        path.write_text(script, encoding="utf-8")
    return paths


def on_julia(scripts):
    oracle = Path(__file__).with_name("oracle.jl")
    with tempfile.TemporaryDirectory() as folder:
        paths = save(folder, scripts)
        command = [find_julia(), "--startup-file=no", "--compile=min", "-t4", oracle, folder]
        subprocess.run(command, check=True)
        outputs = [Path(f"{path}.out").read_bytes() for path in paths]
    return [text_of(output).replace("Main.Script.", "") for output in outputs]


def on_stillpoint(command, scripts):
    """A script that fails has its exit status and its complaint added to its output."""

    def run(path):
        try:
            done = subprocess.run([*command, path], capture_output=True, timeout=300)
        except subprocess.TimeoutExpired:
            return "timed out\n"
        failure = f"exit {done.returncode}: {text_of(done.stderr)}"
        return text_of(done.stdout) + (failure if done.returncode else "")

    with tempfile.TemporaryDirectory() as folder:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(run, save(folder, scripts)))


def text_of(output):
    return output.decode("utf-8", "backslashreplace")
