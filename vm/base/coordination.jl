# Patterns that programs build from tasks and locks.

struct Lockable{T,L}
    value::T
    lock::L
end
Lockable(value) = Lockable(value, ReentrantLock())
lock(x::Lockable) = lock(x.lock)
lock(f, x::Lockable) = @lock x f(x.value)
trylock(x::Lockable) = trylock(x.lock)
unlock(x::Lockable) = unlock(x.lock)
islocked(x::Lockable) = islocked(x.lock)
function getindex(x::Lockable)
    is_held = x.lock isa ReentrantLock ? _native(:held_depth, Int64, x.lock) > 0 : islocked(x)
    return is_held ? x.value : throw(ConcurrencyViolationError("lock must be held"))
end

# An initializer that fails is tried again by the next caller.
mutable struct OncePerProcess{T,F} <: Function
    const initializer::F
    const lock::ReentrantLock
    result::Union{Nothing,Some{T}}
    OncePerProcess{T}(f) where {T} = new{T,typeof(f)}(f, ReentrantLock(), nothing)
end
OncePerProcess(f) = OncePerProcess{_inferred(f)}(f)
function (once::OncePerProcess{T})() where {T}
    @lock once.lock begin
        once.result === nothing && (once.result = Some{T}(once.initializer()))
        return once.result.value
    end
end

function Threads.foreach(f, channel::Channel; ntasks::Integer=Threads.nthreads())
    @sync for _ in 1:ntasks
        Threads.@spawn foreach(f, channel)
    end
end

function retry(f; delays=(0.05,), check=nothing)
    return function (arguments...; keywords...)
        next = iterate(delays)
        while next !== nothing
            delay, state = next
            try
                return f(arguments...; keywords...)
            catch failure
                verdict = check === nothing || check(state, failure)
                verdict isa Tuple && ((state, verdict) = verdict)
                verdict || rethrow()
            end
            sleep(delay)
            next = iterate(delays, state)
        end
        return f(arguments...; keywords...)
    end
end
