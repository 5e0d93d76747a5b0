# Small macros. Each is a template: docs/library.md says how they are matched and expanded.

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
