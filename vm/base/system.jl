# The process and its environment.

struct EnvDict <: AbstractDict{String,String} end
const ENV = _new(EnvDict)

function get(::EnvDict, name::AbstractString, default)
    value, found = _native(:environment_get, Tuple{String,Bool}, String(name), "")
    return found ? value : default
end
function setindex!(::EnvDict, value, name::AbstractString)
    _native(:environment_set, Nothing, String(name), string(value)::String, true)
    return ENV
end
function delete!(::EnvDict, name::AbstractString)
    _native(:environment_set, Nothing, String(name), "", false)
    return ENV
end
length(::EnvDict) = count(Returns(true), ENV)
function iterate(::EnvDict, i::Int=0)
    entry = _native(:environment_entry, String, i)
    isempty(entry) && return nothing
    parts = split(entry, '='; limit=2)
    return (String(parts[1]) => String(get(parts, 2, "")), i + 1)
end

function withenv(f, settings::Pair...)
    apply(setting) = setting.second === nothing ? delete!(ENV, setting.first) : push!(ENV, setting)
    saved = Any[name => get(ENV, name, nothing) for (name, _) in settings]
    foreach(apply, settings)
    try
        return f()
    finally
        foreach(apply, saved)
    end
end

getpid() = @ccall getpid()::Cint

const Sys.CPU_THREADS = _new(_Computed{typeof(_processor_count)}, _processor_count)
_processor_count() = Int64(@ccall get_nprocs()::Cint)

function pwd()
    bytes = zeros(UInt8, 4096)
    systemerror("getcwd", C_NULL == @ccall getcwd(bytes::Ptr{UInt8}, 4096::Csize_t)::Ptr{UInt8})
    return String(resize!(bytes, findfirst(iszero, bytes) - 1))
end
