import sys
import time
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from threading import RLock

pool = ThreadPoolExecutor(4)


def spawn(n: int) -> int:
    return sum(pool.submit(lambda: i % 3).result() for i in range(1, n + 1))


def locking(n: int) -> int:
    guard, total = RLock(), 0
    for _ in range(n):
        with guard:
            total += 1
    return total


def channel(n: int) -> int:
    there: SimpleQueue[int] = SimpleQueue()
    back: SimpleQueue[int] = SimpleQueue()

    def echo() -> None:
        for _ in range(n):
            back.put(there.get() + 1)

    pool.submit(echo)
    x = 0
    for _ in range(n):
        there.put(x)
        x = back.get()
    return x


for work, count in ((spawn, 5000), (locking, 2_000_000), (channel, 10_000)):
    work(10)
    start = time.perf_counter_ns()
    print(work(count))
    print(f"{work.__name__}: {(time.perf_counter_ns() - start) / count}", file=sys.stderr)
