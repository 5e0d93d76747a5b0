# Accounts with a ledger, custom errors, and a formatted statement.
using Printf

@enum Kind deposit withdrawal interest

struct Entry
    kind::Kind
    cents::Int
    note::String
end

Base.@kwdef mutable struct Account
    owner::String
    balance::Int = 0
    rate::Float64 = 0.02
    ledger::Vector{Entry} = Entry[]
end

struct InsufficientFunds <: Exception
    owner::String
    short::Int
end
Base.showerror(io::IO, e::InsufficientFunds) = print(io, e.owner, " is short by ", money(e.short))

money(cents) = string(cents < 0 ? "-" : "", "\$", abs(cents) ÷ 100, ".", lpad(abs(cents) % 100, 2, '0'))

function record!(account::Account, kind::Kind, cents::Integer; note="")
    cents > 0 || throw(ArgumentError("amount must be positive, got $cents"))
    change = kind == withdrawal ? -cents : cents
    account.balance + change < 0 && throw(InsufficientFunds(account.owner, cents - account.balance))
    account.balance += change
    push!(account.ledger, Entry(kind, change, note))
    return account
end

function transfer!(from, to, cents)
    record!(from, withdrawal, cents; note="to $(to.owner)")
    record!(to, deposit, cents, note="from $(from.owner)")
    nothing
end

function statement(io::IO, account)
    println(io, uppercase(account.owner), "\n", "="^30)
    for (i, (; kind, cents, note)) in enumerate(account.ledger)
        @printf(io, "%2d. %-10s %9s %s\n", i, kind, money(cents), isempty(note) ? "-" : note)
    end
    println(io, rpad("balance", 15, '.'), lpad(money(account.balance), 9))
end

accounts = Dict(name => Account(owner=name) for name in ["ada", "bob", "cy"])
record!(accounts["ada"], deposit, 125_00)
record!(accounts["bob"], deposit, 40_05; note="salary")

for (from, to, cents) in [("ada", "bob", 30_00), ("bob", "cy", 500_00), ("cy", "ada", -1), ("dan", "ada", 5)]
    try
        transfer!(accounts[from], accounts[to], cents)
        println("moved $(money(cents))")
    catch e
        if e isa KeyError
            println("no account ", repr(e.key))
        else
            println("failed: ", sprint(showerror, e))
        end
    end
end

for account in values(accounts)
    gain = round(Int, account.balance * account.rate)
    gain > 0 && record!(account, interest, gain)
end

foreach(name -> statement(stdout, accounts[name]), sort(collect(keys(accounts))))
richest = argmax(a -> a.balance, collect(values(accounts)))
println("richest: ", richest.owner, ", total ", money(sum(a.balance for a in values(accounts))))
println(accounts["cy"])
println(accounts["bob"].ledger[1])
tally = [count(e -> e.kind == k, richest.ledger) for k in instances(Kind)]
@show tally

# prints: moved $30.00
# prints: failed: bob is short by $429.95
# prints: failed: ArgumentError: amount must be positive, got -1
# prints: no account "dan"
# prints: ADA
# prints: ==============================
# prints:  1. deposit      $125.00 -
# prints:  2. withdrawal   -$30.00 to bob
# prints:  3. interest       $1.90 -
# prints: balance........   $96.90
# prints: BOB
# prints: ==============================
# prints:  1. deposit       $40.05 salary
# prints:  2. deposit       $30.00 from ada
# prints:  3. interest       $1.40 -
# prints: balance........   $71.45
# prints: CY
# prints: ==============================
# prints: balance........    $0.00
# prints: richest: ada, total $168.35
# prints: Account("cy", 0, 0.02, Entry[])
# prints: Entry(deposit, 4005, "salary")
# prints: tally = [1, 1, 1]
