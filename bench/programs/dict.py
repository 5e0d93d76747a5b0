def main() -> None:
    counts: dict[int, int] = {}
    x = 1
    for _ in range(3_000_000):
        x = x * 16807 % 2147483647
        key = x % 100_000 * 7919
        counts[key] = counts.get(key, 0) + 1
    words = [f"w{i}" for i in range(1, 5001)]
    tally: dict[str, int] = {}
    for _ in range(3_000_000):
        x = x * 16807 % 2147483647
        word = words[x % 5000]
        tally[word] = tally.get(word, 0) + 1
    print(len(counts), max(tally.values()))


main()
