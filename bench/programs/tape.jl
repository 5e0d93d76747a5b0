# An interpreter of eight commands, over a string and a tape of bytes.
function execute(code)
    partner, open = Dict(), []
    for (at, c) in enumerate(code)
        c == '[' && push!(open, at)
        c == ']' && (start = pop!(open); partner[start] = at; partner[at] = start)
    end
    tape, cell, at = zeros(UInt8, 100), 1, 1
    while at <= lastindex(code)
        c = code[at]
        if c == '+'
            tape[cell] += 0x01
        elseif c == '-'
            tape[cell] -= 0x01
        elseif c in "<>"
            cell += c == '>' ? 1 : -1
        elseif (c == '[') == (tape[cell] == 0)
            at = partner[at]
        end
        at += 1
    end
    return Int(tape[4])
end
println(execute("+"^31 * "[>-[>-[>+++<-]<-]<-]"))
