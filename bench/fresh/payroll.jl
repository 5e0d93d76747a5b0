# The wages after tax that each department pays to three kinds of staff over many weeks.
abstract type Employee end
struct Salaried <: Employee
    department::String
    yearly::Int
end
struct Hourly <: Employee
    department::String
    rate::Int
end
struct Seller <: Employee
    department::String
    base::Int
    percent::Int
end

gross(e::Salaried, hours) = e.yearly ÷ 52
gross(e::Hourly, hours) = e.rate * hours + e.rate * max(hours - 40, 0) ÷ 2
gross(e::Seller, hours) = e.base + hours * 90 * e.percent ÷ 100
tax(pay) = pay <= 250 ? 0 : pay <= 900 ? (pay - 250) ÷ 5 : 130 + (pay - 900) * 2 ÷ 5

function hire(i, department)
    i % 3 == 0 && return Salaried(department, 30000 + i * 37 % 50000)
    i % 3 == 1 && return Hourly(department, 12 + i % 25)
    return Seller(department, 300 + i % 200, 4 + i % 9)
end

function main(weeks)
    departments = ["works", "office", "shop", "depot"]
    staff = Employee[hire(i, departments[i % 4 + 1]) for i in 1:2000]
    paid = Dict(name => 0 for name in departments)
    seed = 8
    for _ in 1:weeks, e in staff
        seed = seed * 16807 % 2147483647
        pay = gross(e, 25 + seed % 30)
        paid[e.department] += pay - tax(pay)
    end
    println(join([paid[name] for name in departments], " "))
end

main(2000)
