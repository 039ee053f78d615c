"""The runner of this process. `test_cluster.py` has that of a cluster."""

import threading

import pytest

from reportgen.runners import Runner


def test_the_earlier_piece_gives_the_error_though_the_later_fails_first():
    later_has_failed = threading.Event()

    def fail(piece):
        if piece == "earlier":
            assert later_has_failed.wait(10)
        later_has_failed.set()
        raise ValueError(piece)

    with pytest.raises(ValueError, match="earlier"):
        Runner().fold("reading", fail, ["earlier", "later"], max)
