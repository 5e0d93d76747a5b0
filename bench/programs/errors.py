class Rejected(Exception):
    pass


def descend(depth: int, i: int) -> int:
    if depth > 0:
        return descend(depth - 1, i) + 1
    if i % 2 == 0:
        raise Rejected(i % 7)
    return 0


def main() -> None:
    total = 0
    for i in range(1, 1_000_001):
        try:
            total += descend(3, i)
        except Rejected as failure:
            total += failure.args[0]
    print(total)


main()
