total = 0
x = 1
for i in range(1, 5_000_001):
    x = x * 16807 % 2147483647
    if x % 3 == 0:
        total += i % 10
print(total)
