from typing import Callable


def counter(step: int) -> Callable[[], int]:
    count = 0

    def tick() -> int:
        nonlocal count
        count += step
        return count

    return tick


def adder(n: int) -> Callable[[int], int]:
    return lambda x: x + n


def main() -> None:
    total = 0
    for i in range(1, 1_000_001):
        tick, add = counter(i % 5), adder(i % 3)
        for _ in range(5):
            total = add(total) + tick()
    print(total)


main()
