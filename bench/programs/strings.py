def main() -> None:
    total = 0
    for turn in range(1, 201):
        line = ",".join([f"item{i * turn}" for i in range(1, 2001)])
        for word in line.split(","):
            if word.endswith("7"):
                total += len(word.upper())
        total += len(line.replace("item", "x"))
    print(total)


main()
