# The script's side of the public interface.

struct _HostFunction <: Function
    name::String
    address::Ptr{Nothing}
    data::Ptr{Nothing}
    mode::Int64
end
(f::_HostFunction)(arguments...) = _native(:call_host, Any, f.address, f.data, f.mode, _boxed(arguments))
show(io::IO, f::_HostFunction) = print(io, f.name)
print(io::IO, f::_HostFunction) = print(io, f.name)

_show_at_prompt(x) = x === nothing ? nothing : println(repr(_PlainText(), x; context=:limit => true))
