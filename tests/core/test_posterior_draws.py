"""Draws that tables share are those that each would get alone."""

import numpy as np

from reportgen.core.posterior_draws import binary_draws


def test_tables_that_begin_alike_get_the_draws_of_a_fresh_stream():
    for table in ([1, 2, 0, 7], [1, 2, 0, 9], [1, 2, 3, 7], [1, 0, 0, 7], [1, 2, 0, 7]):
        expected = np.random.RandomState(0).standard_gamma(np.array(table)[:, None] + 0.5, (4, 4000))
        cells = binary_draws(np.array([table[::-1], table], float).T)
        np.testing.assert_array_equal([cell.value[:, 1] for cell in cells], expected)
        np.testing.assert_array_equal([cell.value[:, 0] for cell in cells], expected[::-1])
