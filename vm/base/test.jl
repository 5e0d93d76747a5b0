# Test. Outside a test set the first failure is an error. Inside one, the outermost set reports all
# of them when it ends.

macro Test.test(check, options...; skip=false, broken=false)
    if skip
        _record(_Tally(0, 0, 0, 1))
    else
        outcome = try
            @_outcome check options...
        catch error
            _Thrown(error)
        end
        _record_test(outcome, broken, @_text(check), @_place)
    end
end

# Gives the result, or, for a comparison that fails, the text of what was compared.
macro _outcome(relation(left, right))
    _compared(relation, @_text(relation), left, right)
end
macro _outcome(relation(arguments...), option, others...)
    @_outcome_of relation(arguments...) option others...
end
macro _outcome(check)
    check
end
macro _outcome_of(relation(arguments...), options...)
    relation(arguments..., options...)
end

macro _place()
    string(@__FILE__, ':', @__LINE__)
end

macro Test.test_broken(check, options...)
    Test.@test check options... broken = true
end
macro Test.test_skip(check, options...)
    Test.@test check options... skip = true
end

macro Test.test_throws(expected, body)
    outcome = try
        body
        nothing
    catch error
        _Thrown(error)
    end
    _record_throw(expected, outcome, @_text(body), @_place)
end

macro Test.testset(name, for item in items; body; end; verbose=false)
    for item in items
        Test.@testset name verbose = verbose body
    end
    nothing
end
macro Test.testset(name, for a in as, b in bs; body; end; verbose=false)
    for a in as, b in bs
        Test.@testset name verbose = verbose body
    end
    nothing
end
macro Test.testset(name, body; verbose=false)
    set = _begin_set(string(name), verbose)
    try
        let
            body
        end
    catch error
        _record_escape(error, @_place)
    end
    _end_set(set)
end
macro Test.testset(body; verbose=false)
    Test.@testset "test set" verbose = verbose body
end

struct _Tally
    passed::Int
    failed::Int
    errored::Int
    broken::Int
end
_counts(t::_Tally) = [t.passed, t.failed, t.errored, t.broken]
_sum(a::_Tally, b::_Tally) = _Tally((_counts(a) .+ _counts(b))...)
_is_bad(t::_Tally) = t.failed + t.errored > 0
show(io::IO, t::_Tally) =
    print(io, t.broken > 0 ? "Test Broken" : _is_bad(t) ? "Test Failed" : "Test Passed")

mutable struct _TestSet
    const name::String
    const verbose::Bool
    const children::Vector{Any}
    tally::_Tally # With those of the children.
    seconds::Float64
end
show(io::IO, set::_TestSet) = print(io, "Test.DefaultTestSet(", repr(set.name), ")")

struct Test.TestSetException <: Exception
    tally::_Tally
end
function _describe(io, e::Test.TestSetException)
    print(io, _sprintf("Some tests did not pass: %d passed, %d failed, %d errored, %d broken.",
        _counts(e.tally)...))
end

struct Test.FallbackTestSetException <: Exception
    msg::String
end
_describe(io, e::Test.FallbackTestSetException) = print(io, e.msg)

struct _Thrown
    error::Any
end
struct _Compared
    text::String
end

_new_test_state() = (guard=ReentrantLock(), open=_TestSet[])
_test_state() = _once(_new_test_state)

function _compared(relation, name::String, left, right)
    result = relation(left, right)
    return result === false ? _Compared(_comparison_text(name, repr(left), repr(right))) : result
end
function _comparison_text(name::String, left::String, right::String)
    return isletter(first(name)) && name != "in" &&
        name != "isa" ? "$name($left, $right)" : "$left $name $right"
end

function _record(tally::_Tally, heading::String="", details::String="")
    state = _test_state()
    name = @lock state.guard begin
        foreach(set -> set.tally = _sum(set.tally, tally), state.open)
        isempty(state.open) ? nothing : state.open[end].name * ": "
    end
    _is_bad(tally) && println(something(name, ""), heading, '\n', details, '\n')
    _is_bad(tally) && name === nothing &&
        throw(Test.FallbackTestSetException("There was an error during testing"))
    return tally
end

_record_failure(place, details) = _record(_Tally(0, 1, 0, 0), "Test Failed at " * place, details)
_record_error(place, details) =
    _record(_Tally(0, 0, 1, 0), "Error During Test at " * place, details)

function _record_test(outcome, broken::Bool, text::String, place::String)
    outcome === true && !broken && return _record(_Tally(1, 0, 0, 0))
    return _record_other(outcome, broken, "  Expression: " * text, place)
end

@noinline function _record_other(outcome, broken::Bool, expression::String, place::String)
    broken && return outcome === true ? _record_error(place, " Unexpected Pass\n" * expression) :
        _record(_Tally(0, 0, 0, 1))
    outcome === false && return _record_failure(place, expression)
    outcome isa _Compared &&
        return _record_failure(place, expression * "\n   Evaluated: " * outcome.text)
    outcome isa _Thrown && return _record_error(place,
        "  Test threw exception\n$expression\n  $(sprint(showerror, outcome.error))")
    return _record_error(place,
        "  Expression evaluated to non-Boolean\n$expression\n       Value: $(repr(outcome))")
end

_is_expected(T::Type, error) = error isa T
_is_expected(text::AbstractString, error) = occursin(text, sprint(showerror, error))
_is_expected(texts::Union{AbstractVector,Tuple}, error) =
    all(text -> _is_expected(text, error), texts)
_is_expected(f::Function, error) = f(sprint(showerror, error))
function _is_expected(value, error)
    return typeof(value) === typeof(error) &&
        all(i -> isequal(getfield(value, i), getfield(error, i)), 1:nfields(value))
end

function _record_throw(expected, outcome, text::String, place::String)
    outcome !== nothing && _is_expected(expected, outcome.error) &&
        return _record(_Tally(1, 0, 0, 0))
    found = outcome === nothing ? "  No exception thrown" :
        "      Thrown: " * sprint(showerror, outcome.error)
    return _record_failure(place, "  Expression: $text\n    Expected: $(repr(expected))\n$found")
end

function _record_escape(error, place::String)
    error isa InterruptException && throw(error)
    return _record_error(place, "  Got exception outside of a @test\n  " * sprint(showerror, error))
end

function _begin_set(name::String, verbose::Bool)
    set = _TestSet(name, verbose, Any[], _Tally(0, 0, 0, 0), time())
    state = _test_state()
    @lock state.guard begin
        isempty(state.open) || push!(state.open[end].children, set)
        push!(state.open, set)
    end
    return set
end

function _end_set(set::_TestSet)
    set.seconds = time() - set.seconds
    state = _test_state()
    (@lock state.guard isempty(filter!(other -> other !== set, state.open))) || return set
    _print_summary(set)
    return _is_bad(set.tally) ? throw(Test.TestSetException(set.tally)) : set
end

# A set shows its children if it is verbose, or if something in it went wrong.
function _summary_rows!(rows, set::_TestSet, indent::String)
    push!(rows, (indent * set.name, set))
    if set.verbose || _is_bad(set.tally)
        foreach(child -> _summary_rows!(rows, child::_TestSet, indent * "  "), set.children)
    end
    return rows
end

function _print_summary(top::_TestSet)
    rows = _summary_rows!(Tuple{String,_TestSet}[], top, "")
    width = max(13, maximum(row -> textwidth(row[1]), rows))
    headings = ["Pass", "Fail", "Error", "Broken", "Total"]
    numbers(set) = push!(_counts(set.tally), sum(_counts(set.tally)))
    totals = numbers(top)
    shown = filter(i -> totals[i] > 0 || i == 5, 1:5)
    columns(cells) =
        join(lpad(cells[i], max(length(headings[i]), ndigits(totals[i]))) * "  " for i in shown)
    duration(set) = _sprintf("%.1fs", set.seconds)
    println(rpad("Test Summary:", width), " | ", columns(headings),
        lpad("Time", length(duration(top))))
    for (name, set) in rows
        cells = [n == 0 && i < 5 ? "" : string(n) for (i, n) in enumerate(numbers(set))]
        println(rpad(name, width), " | ", columns(cells),
            lpad(duration(set), length(duration(top))))
    end
end
