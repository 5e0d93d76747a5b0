entry(i, j) = 1.0 / ((i + j - 2) * (i + j - 1) ÷ 2 + i)

function times!(out, v, transposed)
    for i in eachindex(v)
        total = 0.0
        for j in eachindex(v)
            total += v[j] * (transposed ? entry(j, i) : entry(i, j))
        end
        out[i] = total
    end
end

function main(n)
    u, v, scratch = ones(n), zeros(n), zeros(n)
    for _ in 1:10
        times!(scratch, u, false)
        times!(v, scratch, true)
        times!(scratch, v, false)
        times!(u, scratch, true)
    end
    uv = vv = 0.0
    for i in 1:n
        uv += u[i] * v[i]
        vv += v[i] * v[i]
    end
    println(floor(Int, sqrt(uv / vv) * 1e9))
end
main(800)
