# Macros. Each is a template: docs/library.md says how they are matched and expanded.

macro inbounds(body)
    body
end
macro boundscheck(body)
    body
end
macro propagate_inbounds(definition)
    @inline definition
end
macro assume_effects(definition)
    definition
end
macro assume_effects(effect, others...)
    @assume_effects others...
end
macro simd(loop)
    loop
end
macro simd(independence, loop)
    loop
end
macro static(condition)
    condition
end
macro nospecialize(parameter)
    parameter
end
macro nospecialize(names...)
    nothing
end

macro invokelatest(call)
    call
end
macro evalpoly(x, coefficients...)
    evalpoly(x, (coefficients...,))
end

macro assert(condition)
    condition ? nothing : throw(AssertionError(@_text(condition)))
end
macro assert(condition, message, ignored...)
    condition ? nothing : throw(AssertionError(string(message)))
end

macro show(x)
    _show_named(@_text(x), x)
end
macro show(x, others...)
    @show x
    @show others...
end
_show_named(text::String, x) = (println(text, " = ", repr(x)); x)

macro something()
    something()
end
macro something(x, others...)
    value = x
    value === nothing ? @something(others...) : something(value)
end

# String literals with a prefix.

macro raw_str(text)
    text
end
macro b_str(text)
    codeunits(unescape_string(text))
end
macro MIME_str(text)
    MIME{Symbol(text)}
end
macro v_str(text)
    VersionNumber(text)
end

# Timing.

macro elapsed(body)
    start = time_ns()
    body
    (time_ns() - start) / 1e9
end

macro allocated(body)
    before = gc_bytes()
    body
    gc_bytes() - before
end

macro timed(body)
    start = _measurements()
    value = body
    _timed(value, start, _measurements())
end

macro time(body)
    _print_time("", @timed body)
end
macro time(label, body)
    _print_time(string(label, ": "), @timed body)
end
macro showtime(body)
    @time @_text(body) body
end

_measurements() = (time_ns(), gc_bytes(), gc_num().total_time)

function _timed(value, before, after)
    return (; value, time=(after[1] - before[1]) / 1e9, bytes=after[2] - before[2],
        gctime=(after[3] - before[3]) / 1e9)
end

function _print_time(label::String, timed)
    seconds = _sprintf(isempty(label) ? "%10.6f seconds" : "%.6f seconds", timed.time)
    collecting =
        timed.gctime > 0 ? _sprintf(", %.2f%% gc time", 100 * timed.gctime / timed.time) : ""
    println(label, seconds, timed.bytes > 0 ?
        _sprintf(" (%.3f MiB allocated%s)", timed.bytes / 2^20, collecting) : "")
    return timed.value
end

# Logging, to standard error.

macro debug(ignored...)
    nothing
end
macro info(message, details...)
    _log("Info", message, @_details(details...), "")
end
macro warn(message, details...)
    _log("Warning", message, @_details(details...), string(@__FILE__, ':', @__LINE__))
end
macro error(message, details...)
    _log("Error", message, @_details(details...), string(@__FILE__, ':', @__LINE__))
end
macro _details()
    Pair{String,Any}[]
end
macro _details((name = value), others...)
    pushfirst!(@_details(others...), @_text(name) => value)
end
macro _details(value, others...)
    pushfirst!(@_details(others...), @_text(value) => value)
end

function _log(level::String, message, details, place::String)
    lines = String.(split(string(level, ": ", message), '\n'))
    for (name, value) in details
        name == "maxlog" || push!(lines, string("  ", name, " = ", repr(value)))
    end
    isempty(place) || push!(lines, "@ Main " * place)
    margin(i) = length(lines) == 1 ? "[ " : i == 1 ? "┌ " : i == length(lines) ? "└ " : "│ "
    print(stderr, join(margin(i) * lines[i] * "\n" for i in eachindex(lines)))
end

# Tasks and locks.

macro lock(guard, body)
    held = guard
    lock(held)
    try
        body
    finally
        unlock(held)
    end
end

macro Threads.spawn(body)
    task = _spawn(@_thunk body)
    @isdefined(__group) ? _add_task(__group, task) : task
end
macro Threads.spawn(pool, body)
    Threads.@spawn body
end

macro sync(body)
    let __group = _TaskGroup(Any[], ReentrantLock())
        value = body
        _wait_for_group(__group)
        value
    end
end

macro Threads.threads(for item in items; body; end)
    _run_in_chunks(items) do all, first, last
        for i in first:last
            let item = all[i]
                body
            end
        end
    end
end
macro Threads.threads(schedule, loop)
    Threads.@threads loop
end

# A spawned task may spawn into the same group, so the list has a lock and may grow while it is
# read.
struct _TaskGroup
    tasks::Vector{Any}
    guard::ReentrantLock
end

_add_task(group::_TaskGroup, task) = (@lock group.guard push!(group.tasks, task); task)

function _wait_for_group(group::_TaskGroup)
    failures = Any[]
    while true
        task = @lock group.guard isempty(group.tasks) ? nothing : popfirst!(group.tasks)
        task === nothing && break
        try
            wait(task::Task)
        catch failure
            failure isa TaskFailedException || rethrow()
            push!(failures, failure)
        end
    end
    return isempty(failures) ? nothing : throw(CompositeException(failures))
end

# Each place gets one run of consecutive items, and the first ones get the items that are left over.
function _run_in_chunks(run, items)
    all = items isa Union{AbstractVector,Tuple} ? items : collect(items)
    places = min(Threads.nthreads(), length(all))
    @sync for place in 1:places
        each, extra = divrem(length(all), places)
        first = (place - 1) * each + min(place - 1, extra) + 1
        Threads.@spawn run(all, first, first + each - (place > extra))
    end
end
