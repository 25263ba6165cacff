"""The processes that a server starts."""

import multiprocessing
import os
import shutil
import signal
import threading
from pathlib import Path

SPAWN = multiprocessing.get_context("spawn")


def follow_server(scratch: Path) -> None:
    """Leave Ctrl-C to the server. If the server is killed, delete the uploads that it could not, and end too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    server = multiprocessing.parent_process()
    assert server is not None

    def outlive() -> None:
        server.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=outlive, daemon=True).start()
