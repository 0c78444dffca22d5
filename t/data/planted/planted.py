"""One function burns time; another is called more often, and costs little."""


def burn() -> int:
    total = 0
    for i in range(200_000):
        total += i * i
    return total


def depth(n: int) -> int:
    return depth(n - 1) + 1 if n else 0


def main() -> None:
    for _ in range(7):
        burn()
        depth(10)


main()
