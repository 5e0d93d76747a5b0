# No other task can know of a lock that this very call made.
# expect: ok
# command: check
const lib = ENV["NATIVES"]
callback(x::Cint)::Cint = x
noop() = @cfunction(callback, Cint, (Cint,))

for _ in 1:3
    @ccall lib.nat_call_holding_new_lock(noop()::Ptr{Cvoid})::Cint
end
