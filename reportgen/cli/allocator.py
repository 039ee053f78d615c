"""Keeps the memory that one thread has freed within reach of the others."""

import os
import sys

_M_ARENA_MAX = -8  # in glibc's malloc.h


def share_one_heap() -> None:
    """Have glibc serve all threads from one heap, unless the user has chosen a number. Call it before any starts.

    By default each thread gets its own, which holds on to the arrays that were freed in it: over 100 MB in a stream.
    """
    if sys.platform != "linux" or "MALLOC_ARENA_MAX" in os.environ:
        return
    try:
        import ctypes

        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    except (ImportError, AttributeError, OSError):
        return  # Another C library, or a Python without ctypes.
