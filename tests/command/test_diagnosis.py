"""What a run says when it hangs, stalls or is asked, and the report that it leaves."""

import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import COMMAND, ROOT, CommandTest

SCENARIOS = ROOT / "tests" / "scenarios"
PRELUDE = 'const lib = ENV["NATIVES"]\n'


class Diagnosis(CommandTest):
    def report(self):
        return json.loads((self.folder / "report.json").read_text())

    def start(self, text):
        self.save("script.jl", PRELUDE + text)
        process = subprocess.Popen(
            [COMMAND, "--timeout=50", "script.jl"],
            cwd=self.folder,
            encoding="utf-8",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def test_a_deadlock_names_holder_waiter_and_fix(self):
        script = SCENARIOS / "a_occupancy_broken.jl"
        done = self.command("--cuda=simulated", "--report=report.json", script)
        self.expect(done, 3, "", "in a callback from cuOccupancyMaxPotentialBlockSize")
        self.assertRegex(done.stderr, r"holds rwlock 0x\w+ \(write\), taken in libcuda.so.1")
        self.assertIn("@ccall gc_safe=true libcuda.cuMemAlloc_v2(", done.stderr)
        report = self.report()
        threads = report["threads"]
        holder, waiter = (thread for thread in threads if thread["involved"])
        self.assertEqual([holder["state"], waiter["state"]], ["collecting", "GC-unsafe in C"])
        self.assertEqual(waiter["waits"]["address"], holder["holds"][0]["address"])
        self.assertEqual(waiter["waits"]["threads"], [threads.index(holder)])
        self.assertEqual(report["advice"][0]["line"], waiter["place"]["line"])

    def test_a_report_keeps_every_key_of_its_format(self):
        self.command("--report=report.json", SCENARIOS / "a_mutex_broken.jl")
        sample = json.loads((ROOT / "tests/diagnosis/samples/report-1.json").read_text())
        report = self.report()
        self.assertLessEqual(set(sample), set(report))
        for key in ["format", "verdict", "cause", "schedules"]:
            self.assertEqual(report[key], sample[key])
        for key in ["advice", "threads"]:
            self.assertLessEqual(set(sample[key][0]), set(report[key][0]))

    def test_the_verdict_is_the_same_every_time(self):
        def status(name):
            return self.command("--cuda=simulated", SCENARIOS / name).returncode

        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(set(pool.map(status, ["a_occupancy_broken.jl"] * 24)), {3})
            self.assertEqual(set(pool.map(status, ["a_occupancy_fixed.jl"] * 24)), {0})

    def test_no_tag_is_advised_where_tags_are_ignored(self):
        script = SCENARIOS / "b_join_broken.jl"
        done = self.command("--gc-safe=never", "--report=report.json", script)
        self.expect(done, 3, None, "--gc-safe=never")
        self.assertEqual(self.report()["advice"], [])

    def test_the_assertion_names_the_error_and_the_region(self):
        done = self.script(
            "function f()\n"
            "    state = @ccall jl_gc_safe_enter()::Int8\n"
            "    @ccall libmissing.g()::Cint\n"
            "end\n"
            'print("before")\n'
            "f()\n"
        )
        self.expect(done, 4, "before", "UndefVarError", "script.jl:3", "began at script.jl:2")

    def test_a_stall_is_told_once_and_the_run_goes_on(self):
        process = self.start(
            "t = Threads.@spawn begin\n"
            "    @ccall lib.nat_post(0::Cint)::Cvoid\n"
            "    @ccall getchar()::Cint\n"
            "end\n"
            "@ccall gc_safe=true lib.nat_wait(0::Cint)::Cvoid\n"
            "GC.gc()\n"
            'println("done")\n'
        )
        self.assertRegex(process.stderr.readline(), "^stall: ")
        process.stdin.write("\n")
        process.stdin.flush()
        rest = process.stderr.read()
        self.assertRegex(rest, r"task 2 +GC-unsafe in C +script.jl:4  getchar")
        self.assertNotIn("stall: ", rest)
        self.assertEqual([process.stdout.read(), process.wait()], ["done\n", 0])

    def test_the_state_can_be_asked_for(self):
        for start in ["", "t = Threads.@spawn sleep(100)\n"]:
            process = self.start(start + 'println("ready")\n@ccall gc_safe=true getchar()::Cint\n')
            process.stdout.readline()
            process.send_signal(signal.SIGUSR1)
            lines = [process.stderr.readline() for _ in range(3)]
            self.assertRegex("".join(lines), r"^state: .*\n\n  task 1 ")
            process.stdin.write("\n")
            process.stdin.flush()
            self.assertEqual(process.wait(), 0)

    def test_a_timeout_says_where_each_thread_was(self):
        done = self.script("sleep(100)\n", "--timeout=0.5", "--report=report.json")
        self.expect(done, 5, "", "timeout: ", "task 1")
        self.assertEqual(self.report()["verdict"], "timeout")

    def test_a_report_that_cannot_be_written(self):
        self.expect(self.script("println(1)", "--report=no/such.json"), 2, "", "no/such.json")
        self.expect(self.script("println(1)", "--report=/dev/full"), 1, "1\n", "/dev/full")

    def test_following_the_checkers_advice_gives_ok(self):
        text = (SCENARIOS / "a_predicted_broken.jl").read_text()
        self.save("script.jl", ("\ufeff" + text).replace("\n", "\r\n"))
        done = self.command("check", "--report=report.json", "script.jl")
        self.expect(done, 6, "1\n", "return @ccall gc_safe=true lib.nat_call_locked(")
        lines = text.splitlines()
        for advice in self.report()["advice"]:
            line = advice["line"] - 1
            lines[line] = lines[line].replace("@ccall", "@ccall gc_safe=true")
        self.expect(self.script("\n".join(lines), "check"), 0, "1\n")

    def test_the_matrix_of_policies(self):
        done = self.command("policies", "--jobs=4", "--timeout=50", SCENARIOS / "b_join_broken.jl")
        heading, _, row = (line.strip("| ").split("|") for line in done.stdout.splitlines())
        verdicts = {key.strip(): cell.split(",")[0].strip() for key, cell in zip(heading, row)}
        self.assertEqual(verdicts["defaults"], "deadlock")
        self.assertEqual(verdicts["--gc-safe=always"], "ok")
        self.expect(self.command("policies", "missing"), 2, "", "missing")

    def test_running_out_of_address_space_is_an_error_that_can_be_caught(self):
        self.save(
            "script.jl",
            "kept = Any[]\n"
            "try; while true; push!(kept, zeros(100)); end\n"
            "catch e; empty!(kept); println(typeof(e)); end\n",
        )
        if b"san_init" in Path(COMMAND).read_bytes():
            self.skipTest("a sanitizer needs far more address space")
        for kibibytes in [150_000, 200_000, 230_000]:
            done = self.execute("sh", "-c", f'ulimit -v {kibibytes}; exec "$0" script.jl', COMMAND)
            self.expect(done, 0, "OutOfMemoryError\n")
