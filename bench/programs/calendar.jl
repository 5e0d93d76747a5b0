# Walks the calendar with an iterator of the program's own.
struct Days
    first_year::Int
    last_year::Int
end
is_leap(year) = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
days_in(year, month) = month == 2 ? 28 + is_leap(year) : month in [4, 6, 9, 11] ? 30 : 31

function Base.iterate(days::Days, (year, month, day)=(days.first_year, 1, 1))
    year > days.last_year && return nothing
    next = day < days_in(year, month) ? (year, month, day + 1) : month < 12 ? (year, month + 1, 1) : (year + 1, 1, 1)
    return (; year, month, day), next
end
println(count(((n, date),) -> n % 7 == 5 && date.day == 13, enumerate(Days(1, 20_000))))
