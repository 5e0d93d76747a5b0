# Tasks, time, and the program as a whole.

const _RUNNING = 0x00000000
const _AWAITED = 0x00000001 # Running, and someone may be asleep on `state`.
const _DONE = 0x00000002
const _FAILED = 0x00000003

# The kinds of wait that reports tell apart, in the order of GcWaitKind.
const _FOR_TASK = 1
const _FOR_CHANNEL = 2
const _FOR_EVENT = 3

# The first three fields are VmTask's.
mutable struct Task
    status::UInt32
    owner::UInt32
    number::Int64
    code::Any
    result::Any
    trace::String
    storage::Any
    device_state::Any # Belongs to cuda/.
    Task(code) = _new(Task, _RUNNING, 0x00000000, 0, code, nothing, "", nothing, nothing)
end

macro task(body)
    Task(@_thunk body)
end

function _spawn(code)
    task = Task(code)
    _compile_ahead(Any, Tuple{}, code)
    _compile_ahead(Any, Tuple{}, _run_task, task)
    _compile_ahead(Any, Tuple{}, _usual_sequel, task, code)
    return schedule(task)
end

# Never called. It stands for what most programs go on to do, so that those parts are loaded too.
function _usual_sequel(task, code)
    wait(task)
    result = code()
    @assert result == 0 || fetch(task) == 0
    println("", 0 == 0, " $(0)", 0)
end

function schedule(task::Task)
    _native(:spawn, Nothing, task)
    return task
end

function _run_task(task::Task)
    code = getfield(task, :code)
    task.code = nothing
    status = try
        task.result = code()
        _native(:end_task, Nothing)
        _DONE
    catch failure
        task.result = failure
        try # The failure may be that there is no memory.
            task.trace = _native(:trace_text, String)
        catch
        end
        _FAILED
    end
    _atomic_swap!(task, :status, status) === _AWAITED && _native(:wake, Nothing, task)
    return nothing
end

istaskstarted(task::Task) = getfield(task, :number) != 0
istaskdone(task::Task) = _atomic_load(task, :status) >= _DONE
istaskfailed(task::Task) = _atomic_load(task, :status) === _FAILED

@inline function getproperty(task::Task, name::Symbol)
    name === :state && return istaskfailed(task) ? :failed : istaskdone(task) ? :done : :runnable
    name === :exception && return istaskfailed(task) ? getfield(task, :result) : nothing
    return getfield(task, name)
end

function _await(task::Task)
    _atomic_cas!(task, :status, _RUNNING, _AWAITED) >= _DONE && return
    _native(:wait_while, Nothing, task, _AWAITED, _FOR_TASK)
end

function wait(task::Task; throw::Bool=true)
    _await(task)
    throw && istaskfailed(task) && _throw_failed(task)
    return nothing
end
_throw_failed(task::Task) = throw(TaskFailedException(task))

fetch(task::Task) = (wait(task); task.result)
fetch(x) = x

function waitall(tasks; failfast::Bool=true, throw::Bool=true)
    foreach(_await, tasks)
    failed = Any[TaskFailedException(task) for task in tasks if istaskfailed(task)]
    throw && !isempty(failed) && _throw_composite(failed)
    return (collect(Task, tasks), Task[])
end
_throw_composite(failures) = throw(CompositeException(failures))

function errormonitor(task::Task)
    _spawn() do
        _await(task)
        istaskfailed(task) && println(stderr, "Unhandled Task ERROR: ", _error_text(task.result), task.trace)
    end
    return task
end

function current_task()
    task = _native(:current_task, Any, _boxed(nothing))
    task === nothing || return task::Task
    own = Task(nothing)
    own.number = 1
    return _native(:current_task, Task, own)
end

function task_local_storage()
    task = current_task()
    task.storage === nothing && (task.storage = IdDict{Any,Any}())
    return task.storage::IdDict{Any,Any}
end
task_local_storage(key) = task_local_storage()[key]
task_local_storage(key, value) = task_local_storage()[key] = value

show(io::IO, task::Task) = print(io, "Task (", task.state, ") @", repr(UInt64(_address(task))))

struct TaskFailedException <: Exception
    task::Task
end
function _describe(io, e::TaskFailedException)
    print(io, "TaskFailedException\n\n    nested task error: ")
    print(io, replace(_error_text(e.task.result) * e.task.trace, "\n" => "\n    "))
end

struct CompositeException <: Exception
    exceptions::Vector{Any}
end
CompositeException() = CompositeException(Any[])
length(e::CompositeException) = length(e.exceptions)
isempty(e::CompositeException) = isempty(e.exceptions)
push!(e::CompositeException, failure) = (push!(e.exceptions, failure); e)
iterate(e::CompositeException, state...) = iterate(e.exceptions, state...)
function _describe(io, e::CompositeException)
    isempty(e) && return print(io, "CompositeException()\n")
    showerror(io, e.exceptions[1])
    length(e) > 1 && print(io, "\n\n...and ", length(e) - 1, length(e) == 2 ? " more exception.\n" : " more exceptions.\n")
end

yield() = _native(:yield, Nothing)

function sleep(seconds::Real)
    seconds >= 0 || throw(ArgumentError("cannot sleep for $seconds seconds"))
    _native(:sleep, Nothing, ceil(Int64, min(Float64(seconds), 1.0e9) * 1.0e9))
end

function timedwait(condition, seconds::Real; pollint::Real=0.1)
    start = time_ns()
    while !condition()
        (time_ns() - start) / 1.0e9 > seconds && return :timed_out
        sleep(pollint)
    end
    return :ok
end

time_ns() = _native(:monotonic_time, UInt64)
time() = _native(:wall_time, Float64)

Threads.threadid() = _native(:thread_id, Int64)
Threads.nthreads() = _native(:place_count, Int64)
Threads.nthreads(pool::Symbol) = pool === :interactive ? 1 : Threads.nthreads()
Threads.threadpoolsize(pool::Symbol=:default) = Threads.nthreads(pool)
Threads.nthreadpools() = 2
Threads.maxthreadid() = max(Threads.nthreads() + 1, Threads.threadid())
Threads.threadpool(id::Integer=Threads.threadid()) = id == 1 ? :interactive : id <= Threads.nthreads() + 1 ? :default : :foreign
