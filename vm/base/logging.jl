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
