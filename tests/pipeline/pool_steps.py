"""Steps for the pool's tests, in a module that a worker can import."""

import os
import time


def meet(folder, item):
    """Note who ran the item, and wait until a second process has come."""
    with (folder / str(os.getpid())).open("a") as file:
        print(item, file=file)
    print("not an answer", flush=True)
    deadline = time.monotonic() + 30
    while len(list(folder.iterdir())) < 2 and time.monotonic() < deadline:
        time.sleep(0.005)


def fail_in_a_worker(folder, parent, error, item):
    meet(folder, item)
    if os.getpid() != parent:
        raise error
