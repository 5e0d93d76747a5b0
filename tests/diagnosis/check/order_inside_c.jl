# An order that spans no script code is the library's own affair.
# expect: ok
# command: check
const lib = ENV["NATIVES"]
mutex(number) = @ccall lib.nat_mutex(number::Cint)::Ptr{Cvoid}

@ccall lib.nat_lock_both(mutex(0)::Ptr{Cvoid}, mutex(1)::Ptr{Cvoid})::Cvoid
@ccall lib.nat_lock_both(mutex(1)::Ptr{Cvoid}, mutex(0)::Ptr{Cvoid})::Cvoid
