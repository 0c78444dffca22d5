"""view-latency.py FILE COLUMNS ROWS: times prof-view's first timeline and its answers to moves."""
import fcntl
import os
import pty
import resource
import select
import statistics
import struct
import sys
import termios
import time

# Down to single spans and back, with moves at each scale: first with closed lanes, then with open.
MOVES = ("+>j<l" * 24 + "-<k>h" * 24 + "O") * 2
PATIENCE = 0.5  # after which a key is taken to have changed nothing


def await_picture(terminal: int, since: float, sign: bytes = b"") -> float | None:
    """ncurses writes a picture at once, so this ends when the terminal falls silent."""
    seen, last = b"", None
    while select.select([terminal], [], [], 0.005 if last else 60 if sign else PATIENCE)[0]:
        seen += os.read(terminal, 1 << 16)
        last = time.perf_counter() - since if sign in seen else None
    return last


def main() -> None:
    path, columns, rows = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    started = time.perf_counter()
    child, terminal = pty.fork()
    if not child:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        os.execvpe("prof-view", ["prof-view", path], {**os.environ, "TERM": "xterm-256color"})
    first = await_picture(terminal, started, b" lane")
    answers = []
    for key in MOVES:
        pressed = time.perf_counter()
        os.write(terminal, key.encode())
        answers += filter(None, [await_picture(terminal, pressed)])
    os.write(terminal, b"q")
    if os.waitpid(child, 0)[1] or not first:
        sys.exit("prof-view failed")
    print(f"  {columns}x{rows}: first timeline {first:.3f} s (target 0.2); {len(answers)} moves, median "
          f"{1000 * statistics.median(answers):.0f} ms, slowest {1000 * max(answers):.0f} ms (target 50); "
          f"{resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MiB (target 128)")


main()
