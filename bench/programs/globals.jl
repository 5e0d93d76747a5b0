total = 0
x = 1
for i in 1:5_000_000
    global x = x * 16807 % 2147483647
    if x % 3 == 0
        global total += i % 10
    end
end
println(total)
