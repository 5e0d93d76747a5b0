"""watch, on a real Julia."""

import json
import os
import shutil
import sys
import unittest

from support import BUILD, ROOT, CommandTest

JULIA = shutil.which(os.environ.get("JULIA", "julia"))
SCENARIOS = ROOT / "tests" / "scenarios"
CHECKS = ROOT / "tests" / "diagnosis" / "check"


def marked_lines(script):
    lines = script.read_text().splitlines()
    return [number for number, line in enumerate(lines, 1) if "advice: tag-gc-safe" in line]


class Watch(CommandTest):
    def watch(self, options, *arguments):
        environment = {**os.environ, "LD_LIBRARY_PATH": str(BUILD / "cuda" / "simulated")}
        julia = [JULIA, "--startup-file=no", "-t4", *arguments]
        done = self.command("watch", "--report=r.json", *options, "--", *julia, env=environment)
        return done, json.loads((self.folder / "r.json").read_text())

    def expect_finding(self, options, script, status, cause):
        done, report = self.watch(options, script)
        self.assertEqual([done.returncode, report["cause"]], [status, cause], done.stderr)
        places = [(advice["file"], advice["line"]) for advice in report["advice"]]
        self.assertEqual(places, [(str(script), line) for line in marked_lines(script)])

    def test_hangs_are_diagnosed_and_their_twins_end(self):
        for name, cause in [
            ("a_occupancy", "unsafe-lock-wait"),
            ("a_third_collects", "unsafe-lock-wait"),
            ("b_join", "unsafe-thread-wait"),
            ("i_finalizer_lock", "finalizer-lock"),
        ]:
            with self.subTest(name):
                self.expect_finding([], SCENARIOS / f"{name}_broken.jl", 3, cause)
        self.expect_finding([], SCENARIOS / "a_occupancy_fixed.jl", 0, None)

    def test_a_file_that_cannot_be_written_is_refused_or_an_error(self):
        for option in ("--report", "--html", "--trace"):
            for path, status, output in (("no/such", 2, ""), ("/dev/full", 1, "1")):
                julia = [JULIA, "--startup-file=no", "-e", "print(1)"]
                done = self.command("watch", option, path, "--", *julia)
                self.expect(done, status, output, f"cannot write {path}")

    def test_a_pthread_function_that_is_called_directly_is_seen(self):
        self.save(
            "direct.jl",
            "work(p::Ptr{Cvoid}) = (GC.gc(); p)\n"
            "const start, id = @cfunction(work, Ptr{Cvoid}, (Ptr{Cvoid},)), Ref{UInt}(0)\n"
            "function main()\n"
            "    @ccall pthread_create(id::Ptr{UInt}, 0::Int, start::Ptr{Cvoid}, 0::Int)::Cint\n"
            "    @ccall pthread_join(id[]::UInt, 0::Int)::Cint\n"
            "end\n"
            "main()\n",
        )
        done, report = self.watch(["--check"], "direct.jl")
        self.assertIn(done.returncode, [3, 6], done.stderr)
        self.assertEqual([advice["call"] for advice in report["advice"]], ["pthread_join"])

    def test_hazards_are_predicted(self):
        self.expect_finding(["--check"], SCENARIOS / "a_predicted_broken.jl", 6, "unsafe-lock-wait")
        self.expect_finding(["--check"], SCENARIOS / "a_predicted_fixed.jl", 0, None)
        self.expect_finding(["--check"], CHECKS / "reader_and_writer.jl", 6, "unsafe-lock-wait")
        self.expect_finding(["--check"], CHECKS / "join.jl", 6, "unsafe-thread-wait")

    def test_a_child_is_followed_and_the_tree_is_ended(self):
        code = (
            "println(getpid(run(`sleep 1000`; wait=false))); flush(stdout); "
            "run(ignorestatus(`$(Base.julia_cmd()) -t4 $ARGS`)); sleep(1000)"
        )
        done, report = self.watch([], "-e", code, SCENARIOS / "a_mutex_broken.jl")
        self.assertEqual([done.returncode, report["cause"]], [3, "unsafe-lock-wait"])
        self.assertRaises(ProcessLookupError, os.kill, int(done.stdout), 0)

    def test_ordinary_work_passes_through(self):
        code = (
            "using LinearAlgebra; a = ones(300, 300); "
            "Threads.@threads for _ in 1:8; GC.gc(false); end; println(tr(a * a)); exit(7)"
        )
        done, report = self.watch(["--check"], "-e", code)
        self.assertEqual([done.returncode, done.stdout, done.stderr], [7, "90000.0\n", ""])
        self.assertEqual(report["verdict"], "error")

    def test_what_is_not_julia_is_refused(self):
        self.expect(self.command("watch", "--", "echo", "ran"), 2, "", "not Julia")
        self.save("julia", "#!/bin/sh\n")
        (self.folder / "julia").chmod(0o755)
        self.expect(self.command("watch", "--", "./julia"), 2, "", "no Julia process")

    def test_an_unknown_version_is_refused(self):
        source = 'const char *jl_ver_string(void) { return "9.9.9"; } int main(void) { return 0; }'
        self.execute("cc", "-rdynamic", "-xc", "-", "-o", "julia", input=source)
        self.expect(self.command("watch", "--", "./julia"), 2, "", "Julia 9.9.9 is not a version")


if __name__ == "__main__":
    if not JULIA:
        print("Julia is not installed")
        sys.exit(77)
    unittest.main()
