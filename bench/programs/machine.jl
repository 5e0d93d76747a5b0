# A stack machine, whose stack and program are vectors of anything.
function execute(program)
    stack, at = [], 1
    while at <= length(program)
        word = program[at]
        at += 1
        if word isa Number
            push!(stack, word)
        elseif word == :add
            push!(stack, pop!(stack) + pop!(stack))
        elseif word == :copy
            push!(stack, stack[end])
        elseif word == :repeat
            target = pop!(stack)
            pop!(stack) < 1_000_000 && (at = target)
        end
    end
    return stack[1]
end
println(execute([0, 1, :add, :copy, 2, :repeat]))
