# Loops, scope, and the paths through try.

total = 0
for i in 1:3, j in i:3
    j == 3 && continue
    i == 3 && break
    global total += 10i + j
end
println(total)

function shadow()
    y = total
    total = 2
end
println(try shadow() catch e; typeof(e) end)

let total = 1, other = total + 1
    println(total, other)
end

function changing()
    seen = Int[]
    for i in 1:3
        push!(seen, i)
        i = 10
    end
    v = [1, 2]
    for x in v
        x < 3 && push!(v, x + 2)
    end
    seen, v
end
println(changing())

function paths(mode)
    log = String[]
    for _ in 1:2
        try
            push!(log, "try")
            mode == :break && break
            mode == :continue && continue
            mode == :return && return log
            mode == :throw && error("x")
        catch
            push!(log, "catch")
        else
            push!(log, "else")
        finally
            push!(log, "finally")
        end
    end
    log
end
foreach(mode -> println(mode, " ", paths(mode)), (:plain, :break, :continue, :return, :throw))

function nested()
    try
        try
            throw(ArgumentError("inner"))
        catch e
            e isa KeyError || rethrow()
        finally
            print("cleaned ")
        end
    catch e
        e
    end
end
println(nested())

limit::Float64 = 1
limit += 1
println(limit, " ", try global limit = "x" catch e; typeof(e) end)

grade(n) = if n >= 90 "A" elseif n >= 80 "B" else "C" end
println(grade.((95, 85, 10)), " ", 1 < 2 <= 2 != 3, " ", (if false end, while false end, begin 1; 2 end))

function maybe(flag)
    flag && (value = 1)
    @isdefined(value) ? value : :undefined
end
println(maybe(true), " ", maybe(false))
println(try @assert 1 > 2 catch e; e.msg end, ", ", try @assert false "why $total" catch e; e.msg end)

# prints: 45
# prints: UndefVarError
# prints: 12
# prints: ([1, 2, 3], [1, 2, 3, 4])
# prints: plain ["try", "else", "finally", "try", "else", "finally"]
# prints: break ["try", "finally"]
# prints: continue ["try", "finally", "try", "finally"]
# prints: return ["try", "finally"]
# prints: throw ["try", "catch", "finally", "try", "catch", "finally"]
# prints: cleaned ArgumentError("inner")
# prints: 2.0 MethodError
# prints: ("A", "B", "C") true (nothing, nothing, 2)
# prints: 1 undefined
# prints: 1 > 2, why 45
