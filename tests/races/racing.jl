# Runs each action again and again on a task of its own, with no lock, beside a task that collects.
# An action may see any value, but a whole one of its type. It may throw, but not an error of types.

const ROUNDS = parse(Int, get(ENV, "ROUNDS", "20000"))
const flaws = Threads.Atomic{Int}(0)

insist(truth) = truth || (Threads.atomic_add!(flaws, 1); false)

# Reads all of a value, so that a dangling or mistyped part shows.
inspect(x::String) = insist(all(isdigit, x))
inspect(x::Union{Number,Nothing,Symbol}) = true
inspect(x::Union{Tuple,Pair,Vector}) = foreach(inspect, x)
inspect(x) = insist(false)

function race(actions...)
    running = Threads.Atomic{Int}(length(actions))
    racers = map(actions) do action
        Threads.@spawn begin
            for i in 1:ROUNDS
                try
                    action(i)
                catch failure
                    insist(!(failure isa Union{MethodError,UndefVarError,TypeError})) || println(failure)
                end
                i % 1024 == 0 && yield()
            end
            Threads.atomic_sub!(running, 1)
        end
    end
    while running[] > 0
        GC.gc(rand(1:8) == 1)
        sleep(0.0002)
    end
    foreach(wait, racers)
    GC.gc()
    @assert flaws[] == 0
end
