# The script's side of the public interface.

struct _HostFunction{name,gc_safe} <: Function
    address::Ptr{Nothing}
    data::Ptr{Nothing}
end
_host_function(name, address, data, gc_safe) = _HostFunction{Symbol(name),gc_safe}(address, data)
show(io::IO, ::_HostFunction{name}) where {name} = print(io, name)
print(io::IO, f::_HostFunction) = show(io, f)

function (f::_HostFunction{name,gc_safe})(arguments...) where {name,gc_safe}
    count = nfields(arguments)
    values = _vector(UInt64, 4 * (1 + count), 4 * (1 + count))
    P = Ptr{Nothing}
    GC.@preserve values begin
        result = _data(values)
        runtime = _native(:begin_host_call, P, result, _boxed(arguments))
        status = _foreign_call(name, f.address, gc_safe, -1, Int32, Tuple{P,P,P,Int32,P},
            runtime, f.data, result + 32, Int32(count), result)
        _native(:end_host_call, Any, result, count, status)
    end
end

_show_at_prompt(x) =
    x === nothing ? nothing : println(repr(_PlainText(), x; context=:limit => true))
