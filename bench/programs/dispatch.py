from dataclasses import dataclass


@dataclass(slots=True)
class Square:
    side: int

    def area(self) -> int:
        return self.side * self.side


@dataclass(slots=True)
class Rectangle:
    width: int
    height: int

    def area(self) -> int:
        return self.width * self.height


@dataclass(slots=True)
class Triangle:
    base: int
    height: int

    def area(self) -> int:
        return self.base * self.height // 2


def main() -> None:
    shapes: list[Square | Rectangle | Triangle] = [
        Square(i) if i % 3 == 0 else Rectangle(i, 3) if i % 3 == 1 else Triangle(i, 4)
        for i in range(1, 1001)
    ]
    total = 0
    for _ in range(10_000):
        for shape in shapes:
            total += shape.area()
    print(total)


main()
