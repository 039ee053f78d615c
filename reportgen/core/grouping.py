"""Finds the rows that have each of some codes."""

import numpy as np

from reportgen.core.arrays import Array, block_slices, in_parallel


def rows_by_code(codes: Array) -> list[Array]:
    """List the indices at which each code stands, ascending, for every code up to the largest."""
    count = int(codes.max()) + 1
    blocks = block_slices(len(codes))
    sizes = np.array(in_parallel(lambda block: np.bincount(codes[block], minlength=count), blocks, len(codes)))
    in_earlier_blocks = np.cumsum(sizes, axis=0) - sizes
    rows = [np.empty(size, np.intp) for size in sizes.sum(axis=0)]

    def place_block(number: int) -> None:
        """Put each of a block's rows after those with its code in the earlier blocks."""
        block = blocks[number]
        order = np.argsort(codes[block], kind="stable")  # For integers of up to 16 bits, this is a radix sort.
        order += block.start
        stretches = np.split(order, np.cumsum(sizes[number, :-1]))
        for of_code, start, stretch in zip(rows, in_earlier_blocks[number].tolist(), stretches, strict=True):
            of_code[start : start + len(stretch)] = stretch

    in_parallel(place_block, range(len(blocks)), len(codes))
    return rows
