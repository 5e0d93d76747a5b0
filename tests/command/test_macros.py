"""The macros whose output holds a time or a place, so that Julia cannot check it word for word."""

import re

from support import CommandTest

PASSING = """using Test
@testset verbose = true "outer" begin
    @enum Fruit apple
    @test_broken false
    @testset "case $i" for i in 1:2
        @test i > Int(apple)
    end
end
"""

FAILING = """using Test
@testset "outer" begin
    @test 1 + 1 == 3
    @testset "inner" begin
        @test_throws KeyError error("boom")
        @test 5
        error("outside")
    end
    @test true
end
println("not reached")
"""


class Macros(CommandTest):
    def test_a_summary_is_laid_out_as_in_julia(self):
        done = self.script(PASSING)
        self.expect(done, 0)
        self.assertEqual(
            re.sub(r" +\d+\.\ds", "", done.stdout),
            "Test Summary: | Pass  Broken  Total  Time\n"
            "outer         |    2       1      3\n"
            "  case 1      |    1              1\n"
            "  case 2      |    1              1\n",
        )

    def test_a_set_reports_every_failure_and_then_fails(self):
        done = self.script(FAILING)
        self.expect(done, 1, None, "1 passed, 2 failed, 2 errored")
        for words in ["script.jl:3", "1 + 1 == 3", "Evaluated: 2 == 3", "boom", "outside"]:
            self.assertIn(words, done.stdout)
        self.assertNotIn("not reached", done.stdout)

    def test_a_failure_outside_a_set_is_an_error_at_once(self):
        done = self.script("using Test; @test false; print(:later)")
        self.expect(done, 1, None, "error during testing")
        self.assertNotIn("later", done.stdout)

    def test_time(self):
        done = self.script('print(length(@time "zeros" zeros(10^5)))')
        self.assertRegex(done.stdout, r"^zeros: \d+\.\d{6} seconds \(\d\.\d+ MiB .*\)\n100000$")

    def test_logging(self):
        done = self.script('x = 1; @info "a"; @debug error(); @warn "b" x y = "s"')
        self.expect(done, 0, "", '[ Info: a\n┌ Warning: b\n│   x = 1\n│   y = "s"\n└ @ Main ')
