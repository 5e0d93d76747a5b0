# A loop whose range seems to prove its indices good runs while its vector shrinks or moves.
# expect: ok
# flags: -t 8
include("../racing.jl")

function read_all(v)
    for i in eachindex(v)
        inspect(v[i])
    end
end
function write_all(v, x)
    for i in 1:length(v)
        v[i] = x
    end
end
function promised(v, x)
    @inbounds for i in eachindex(v)
        inspect(v[i])
        v[i] = x
    end
end

for (v, make) in ((Int[], identity), (String[], string), (Tuple{String,Int}[], i -> (string(i), i)))
    race(
        i -> read_all(v),
        i -> write_all(v, make(i)),
        i -> promised(v, make(i)),
        i -> (empty!(v); append!(v, fill(make(i), i % 40))),
        i -> (popfirst!(v); sizehint!(v, i % 64)),
    )
end

bytes, buffer = UInt8[], IOBuffer()
race(
    i -> (append!(bytes, codeunits(string(i))); length(bytes) > 200 && empty!(bytes)),
    i -> length(String(bytes)),
    i -> (resize!(bytes, i % 50); hash(bytes); bytes == copy(bytes); sum(bytes)),
    i -> print(buffer, i, "text", 'é', 0.5),
    i -> write(buffer, bytes),
    i -> length(String(take!(buffer))),
)
println("survived")  # prints: survived
