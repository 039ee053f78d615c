"""The command's threads share one heap, as glibc itself reports."""

import os
import platform
import subprocess
import sys

import pytest

COMMAND = """
import contextlib, ctypes, sys, threading
from reportgen.cli.main import main
sys.argv[1:] = ["--version"]
with contextlib.suppress(SystemExit):
    main()
thread = threading.Thread(target=bytearray, args=[10_000])
thread.start()
thread.join()
ctypes.CDLL(None).malloc_stats()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
@pytest.mark.parametrize(("chosen", "heaps"), [({}, 1), ({"MALLOC_ARENA_MAX": "2"}, 2)])
def test_a_thread_gets_no_heap_of_its_own_unless_the_user_says_so(chosen, heaps):
    environment = {name: value for name, value in os.environ.items() if name != "MALLOC_ARENA_MAX"} | chosen

    done = subprocess.run([sys.executable, "-c", COMMAND], env=environment, capture_output=True, text=True, check=True)

    assert done.stderr.count("Arena ") == heaps
