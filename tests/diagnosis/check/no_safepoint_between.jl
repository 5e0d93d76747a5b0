# Neither entering nor leaving an untagged call is a safepoint.
# expect: ok
# command: check
const lib = ENV["NATIVES"]

function bump(counter)
    @ccall lib.nat_lock()::Cvoid
    counter[] += 1
    @ccall lib.nat_unlock()::Cvoid
end
bump(Ref(0))
