def main() -> None:
    numbers, x = [], 1
    for _ in range(500_000):
        x = x * 16807 % 2147483647
        numbers.append(x)
    plain = sorted(numbers)
    keyed = sorted(numbers, key=lambda n: n % 1000)
    print(plain[999], keyed[249_999] % 1000)


main()
