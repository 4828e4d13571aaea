"""The two queues of work that all pages and views share. Kernels release the GIL, so threads use every core."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from engine._core.cores import usable_cores


def _give_way() -> None:
    # Only Linux has a priority per thread. Threads that this one starts inherit it.
    if sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)


# More threads than cores, so that a default-sized picture never queues behind a few huge ones.
QUICK = ThreadPoolExecutor(2 * usable_cores(), "quick")
# Long jobs take turns here, one short step each.
SLOW = ThreadPoolExecutor(usable_cores(), "slow", _give_way)


def stop() -> None:
    """Drop what is queued, and let the steps in flight end."""
    for queue in (QUICK, SLOW):
        queue.shutdown(cancel_futures=True)
