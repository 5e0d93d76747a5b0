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
