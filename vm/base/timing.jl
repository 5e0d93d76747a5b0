# The macros that measure time and allocation.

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
