# The script of schedule-1.json. It fails with no departure, so the schedule fits every version.
# expect: deadlock lock-order
const lib = ENV["NATIVES"]
@ccall lib.nat_lock()::Cvoid
@ccall lib.nat_lock()::Cvoid
