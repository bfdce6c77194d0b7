"""Jobs for the compute pool's tests. A child process imports them by name."""

import os
import time
from pathlib import Path

MEGABYTE = 1_000_000


def get_pid(cache):
    return os.getpid()


def loop_forever(cache, pid_file):
    Path(f"{pid_file}.tmp").write_text(str(os.getpid()))
    Path(f"{pid_file}.tmp").rename(pid_file)
    while True:
        pass


def allocate_and_wait(cache, megabytes):
    cache.append(b"x" * (megabytes * MEGABYTE))
    time.sleep(60)


def fill_cache(cache, megabytes):
    cache.append(b"x" * (megabytes * MEGABYTE))
    return len(cache)


def crash(cache):
    os._exit(1)
