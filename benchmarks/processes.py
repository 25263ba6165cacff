"""Measuring a whole process."""

import os
import subprocess
import sys
import time


def run(command):
    """Return a whole process's seconds and peak megabytes (Linux)."""
    start = time.perf_counter()
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024
