# A plain run nearly always finishes, and no tag is missing. Let `explore` show you the schedule
# that does not, and mend the cause.
# expect: ok
# command: explore
# flags: --schedules 200
mutable struct Account
    number::Int
    balance::Int
    guard::ReentrantLock
end

function transfer(from, to, amount)
    outer, inner = from, to
    @lock outer.guard @lock inner.guard begin
        from.balance -= amount
        to.balance += amount
    end
end

a, b = Account(1, 100, ReentrantLock()), Account(2, 100, ReentrantLock())
other = Threads.@spawn transfer(a, b, 10)
transfer(b, a, 5)
wait(other)
@assert (a.balance, b.balance) == (95, 105)
