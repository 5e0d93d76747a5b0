"""Finalizers and tasks, in numbers and straits that a small test does not reach."""

from support import CommandTest


class Collector(CommandTest):
    def test_one_object_with_a_million_finalizers(self):
        text = """const runs, x = Ref(0), Ref(1); count_it(_) = runs[] += 1
        foreach(_ -> finalizer(count_it, x), 1:1_000_000); finalize(x); print(runs[])"""
        self.expect(self.script(text), 0, "1000000")

    def test_one_object_that_is_finalized_a_million_times(self):
        text = """const runs, x = Ref(0), Ref(1); count_it(_) = runs[] += 1
        foreach(_ -> finalize(finalizer(count_it, x)), 1:1_000_000); print(runs[])"""
        self.expect(self.script(text), 0, "1000000")

    def test_a_task_fails_when_the_heap_has_no_room_even_for_its_backtrace(self):
        text = """mutable struct Link; rest; end
        const head = Link(nothing)
        fill_heap() = while true head.rest = Link(head.rest) end
        task = Threads.@spawn fill_heap()
        wait(task; throw=false); head.rest = nothing; print(task.result)"""
        self.expect(self.script(text, "--heap-limit=2M"), 0, "OutOfMemoryError()")

    def test_replacing_needs_room_for_its_text_and_not_for_each_match(self):
        text = 'print(count("b", replace("a"^1_000_000, "a" => "b")))'
        self.expect(self.script(text, "--heap-limit=16M"), 0, "1000000")

    def test_a_sticky_task_gets_a_turn_at_the_exit(self):
        text = "@async (print(2); sleep(1000); print(3)); atexit(() -> print(1))"
        self.expect(self.script(text), 0, "12")
        self.expect(self.script("@async exit(3); sleep(1000); print(1)"), 3, "")

    def test_an_exit_hook_may_change_the_status(self):
        self.expect(self.script("atexit(() -> exit(3)); exit()"), 3, "")
        self.expect(self.script("atexit(() -> exit(3))"), 3, "")

    def collections(self, *options):
        text = """const latest = Vector{Any}(nothing, 20_000)
        for i in 1:1_000_000; latest[mod1(i, end)] = Ref((i, i, i)); end
        print(Base.gc_num().pause, " ", Base.gc_num().full_sweep)"""
        return [int(count) for count in self.script(text, *options).stdout.split()]

    def test_the_nursery_sets_how_often_it_collects(self):
        # The loop allocates 32 MB.
        self.assertIn(self.collections("--nursery=1M")[0], range(28, 34))
        self.assertIn(self.collections("--nursery=8M")[0], range(3, 5))
        self.assertIn(self.collections("--heap-size=8M")[0], range(14, 18))

    def test_a_larger_heap_needs_fewer_full_collections(self):
        small, large = (self.collections("--nursery=512K", f"--heap-size={n}M")[1] for n in (3, 12))
        self.assertGreater(small, 3 * large)
        self.assertGreater(large, 0)

    def test_a_fixed_heap_does_not_grow(self):
        self.expect(self.script("zeros(10^6)", "--heap-size=4M"), 1, "", "OutOfMemoryError")
        self.expect(self.script("", "--heap-size=4M", "--nursery=4M"), 2, "", "must be smaller")

    def test_without_a_collector_nothing_dies_before_the_exit(self):
        self.assertEqual(self.collections("--collector=none"), [0, 0])
        text = 'finalizer(_ -> print("b"), Ref(1)); GC.enable(true); GC.gc(); print("a")'
        self.expect(self.script(text, "--collector=none"), 0, "ab")

    def test_scattered_survivors_keep_little_resident(self):
        text = """function resident()
            file = @ccall fopen("/proc/self/statm"::Cstring, "r"::Cstring)::Ptr{Cvoid}
            pages = Ref(0)
            @ccall fscanf(file::Ptr{Cvoid}, "%*d %ld"::Cstring; pages::Ptr{Int})::Cint
            return pages[]
        end
        function scatter()
            all = [Ref(ntuple(_ -> i, 7)) for i in 1:4_000_000]
            return all[1:1000:end], resident()
        end
        kept, before = scatter()
        GC.gc()
        print(parse(Int, ARGS[1]) * resident() < before, " ")
        again, _ = scatter()
        print(getindex.(kept) == getindex.(again) == [ntuple(_ -> i, 7) for i in 1:1000:4_000_000])
        """
        self.save("script.jl", text)
        self.expect(self.command("script.jl", "3"), 0, "true true")
        self.expect(self.command("--collector=moving", "script.jl", "8"), 0, "true true")
