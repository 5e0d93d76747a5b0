# Random numbers, the environment, and paths as text.

_random_bits() = _native(:random_bits, UInt64)

rand() = rand(Float64)
rand(::Type{Float64}) = Float64((_random_bits() >> 11) % Int64) / 9007199254740992.0
rand(::Type{Float32}) = Float32(_random_bits() >> 40) / 16777216.0f0
rand(::Type{T}) where {T<:_Whole} = _random_bits() % T
rand(::Type{Char}) = (code = rand(0:0x10f7ff); Char(code < 0xd800 ? code : code + 0x800))
rand(n::Integer) = rand(Float64, n)
rand(source, n::Integer) = source isa Integer ? _refuse_matrix() : [rand(source) for _ in 1:n]
rand(items::Union{AbstractString,AbstractSet,AbstractDict}) = rand(collect(items))
function rand(items::Union{AbstractVector,Tuple})
    isempty(items) && throw(ArgumentError("collection must be non-empty"))
    items isa AbstractUnitRange || return items[1+_random_below(UInt64(length(items)))%Int64]
    return _element(items, _random_below(length(items) % UInt64) % Int64)
end

# A bound of 0 stands for 2^64. Draws from the incomplete last stretch would favour small results.
function _random_below(bound::UInt64)
    while true
        bits = _random_bits()
        bound == 0 && return bits
        low = bits * bound
        (low >= bound || low >= -bound % bound) && return _mul_high(bits, bound)
    end
end

randn() = sqrt(-2 * log(1 - rand())) * cospi(2 * rand())
randn(::Type{T}) where {T<:_Float} = T(randn())
randn(n::Integer) = randn(Float64, n)
randn(::Type{T}, n::Integer) where {T<:_Float} = T[randn() for _ in 1:n]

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

abspath(parts::AbstractString...) = normpath(pwd(), parts...)
function normpath(parts::AbstractString...)
    path = joinpath(parts...)
    names = split(path, '/')
    kept = SubString{String}[]
    for name in names
        if name == ".." && !isempty(kept) && last(kept) != ".."
            pop!(kept)
        elseif !(name in ("", ".") || (name == ".." && isabspath(path)))
            push!(kept, name)
        end
    end
    isempty(kept) && return isabspath(path) ? "/" : "."
    is_folder = last(names) in ("", ".", "..") && last(kept) != ".."
    return string(isabspath(path) ? "/" : "", join(kept, '/'), is_folder ? "/" : "")
end

isabspath(path::AbstractString) = startswith(path, '/')
basename(path::AbstractString) = splitdir(path)[2]
dirname(path::AbstractString) = splitdir(path)[1]

joinpath(path::AbstractString) = path
joinpath(parts::Union{AbstractVector,Tuple}) = joinpath(parts...)
function joinpath(a::AbstractString, b::AbstractString, others::AbstractString...)
    joined = isabspath(b) ? String(b) : string(a, isempty(a) || endswith(a, '/') ? "" : "/", b)
    return joinpath(joined, others...)
end

function splitdir(path::AbstractString)
    slash = something(findlast('/', path), 0)
    folder = rstrip(path[1:slash], '/')
    return (isempty(folder) && slash > 0 ? "/" : String(folder), String(path[slash+1:end]))
end

function splitpath(path::AbstractString)
    parts = String.(split(path, '/'; keepempty=false))
    return isabspath(path) ? pushfirst!(parts, "/") : isempty(parts) ? [""] : parts
end

function splitext(path::AbstractString)
    name = basename(path)
    dot = something(findlast('.', name), 1)
    extension = dot > 1 ? name[dot:end] : ""
    return (String(chopsuffix(path, extension)), extension)
end
