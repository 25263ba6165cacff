"""Timing a call, a whole process or a server."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager


def run(command):
    """Return a whole process's seconds and peak megabytes (Linux)."""
    start = time.perf_counter()
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


@contextmanager
def started(*command):
    """Yield a server's process id and address."""
    with subprocess.Popen([sys.executable, *command], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.pid, server.stdout.readline().split()[4].removeprefix("http://").rstrip("/")
        finally:
            server.send_signal(signal.SIGINT)


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result
