"""Scripts that race, or that ask for more than there is, get errors and never a crash."""

from support import COMMAND, CommandTest

RACING_CONTAINERS = """
numbers, table = Int[], Dict{Int,Any}()
@sync for _ in 1:4
    Threads.@spawn for i in 1:20_000
        try
            push!(numbers, i)
            table[i % 500] = "item $i"
            i % 3 == 0 && pop!(numbers)
            i % 7 == 0 && (delete!(table, i % 400); popfirst!(numbers); pushfirst!(numbers, 1))
        catch
        end
    end
end
GC.gc()
println("survived")
"""

RACING_DEFINITIONS = """
mutable struct Holder
    anything
    fields::Tuple{String,Int,Vector{Int}}
end
const holder, stop = Holder(1, ("a", 1, [1])), Threads.Atomic{Bool}(false)
version(x) = 0
shared = 1
racers = map(1:3) do k
    Threads.@spawn while !stop[]
        version(Any[1, 2.0, "s"][k])
        holder.anything, holder.fields = Any[[1.0], "x$k", (k, "y")][k], (string(k), k, [k])
        string(holder.anything, holder.fields[1], sum(holder.fields[3]))
        global shared = Any[2.0, 3, 0x04][k]
        shared + 1
    end
end
"""


class Races(CommandTest):
    def test_on_containers(self):
        self.expect(self.script(RACING_CONTAINERS), 0, "survived\n")

    def test_on_methods_fields_and_globals(self):
        versions = "".join(f"version(x::Int) = {i}; yield()\n" for i in range(1, 201))
        ending = "stop[] = true; foreach(wait, racers); println(version(1))"
        self.expect(self.script(RACING_DEFINITIONS + versions + ending), 0, "200\n")


class Limits(CommandTest):
    def with_little_memory(self, code):
        return self.execute("bash", "-c", 'ulimit -v 500000; exec "$0" -e "$1"', COMMAND, code)

    def overflows(self, definitions, call):
        text = f"{definitions}\ntry {call} catch e; print(e isa StackOverflowError) end"
        self.expect(self.script(text), 0, "true")

    def test_deep_calls_work(self):
        text = "depth(n) = n == 0 ? 0 : depth(n - 1) + 1; print(depth(100_000))"
        self.expect(self.script(text), 0, "100000")

    def test_endless_recursion_on_a_task(self):
        call = "fetch(Threads.@spawn try f(1) catch e; e end) |> throw"
        self.overflows("f(n) = f(n + 1) + 1", call)

    def test_endless_recursion_through_c(self):
        again = "f(x::Cint)::Cint = ccall(@cfunction(f, Cint, (Cint,)), Cint, (Cint,), x)"
        self.overflows(again, "f(Cint(1))")

    def test_printing_and_comparing_deep_values(self):
        nested = "nested() = foldl((inner, _) -> Any[inner], 1:1_000_000; init=Any[])"
        self.overflows(nested, "string(nested())")
        self.overflows(nested, "nested() == nested()")

    def test_a_long_list_is_compared_and_collected(self):
        text = """
        struct Link; rest; value; end
        list() = foldl(Link, 1:1_000_000; init=nothing)
        a, b = list(), list(); GC.gc(); print(a === b)"""
        self.expect(self.script(text), 0, "true")

    def test_too_many_arguments(self):
        self.expect(self.script("max(1:5000...)"), 1, "", "at most 4095 arguments")

    def test_too_many_threads(self):
        code = "gate = Base.Event(); foreach(wait, [Threads.@spawn wait(gate) for _ in 1:200])"
        self.expect(self.with_little_memory(code), 2, "", "no thread for another task")

    def test_too_much_memory(self):
        code = "v = []; try while true push!(v, zeros(9999)) end catch e; empty!(v); print(e) end"
        self.expect(self.with_little_memory(code), 0, "OutOfMemoryError()")
