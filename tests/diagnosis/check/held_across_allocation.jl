# A lock is held across script code, with no callback.
# expect: hazard unsafe-lock-wait
# command: check
const lib = ENV["NATIVES"]

const kept = Vector{Int}[]
function fill_one()
    @ccall lib.nat_lock()::Cvoid  # advice: tag-gc-safe
    push!(kept, [1, 2, 3])
    @ccall lib.nat_unlock()::Cvoid
end
fill_one()
