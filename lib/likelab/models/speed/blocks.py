"""Work through the rows a block at a time: what is computed stays in the processor's cache, and
needs no more memory for a million rows than for a hundred thousand."""

FEWEST, MOST = 150_000, 450_000  # numbers in hand for one block
FLOOR = 600_000  # numbers in hand that any fit may have, however small its input: under 5 MB


def blocks(m: int, size: int) -> list[slice]:
    """Slices that cut m rows into nearly equal blocks of at most `size`."""
    count = -(-m // size)
    count += count % 2 if 1 < count < m else 0  # so that two cores get equal shares
    return [slice(m * i // count, m * (i + 1) // count) for i in range(count)]


def block_size(entries: int, per_row: int) -> int:
    """Rows in a block, for an input of so many entries, if a row puts `per_row` numbers in hand.

    Larger blocks take fewer calls to NumPy. But two at once should be smaller than the input.
    """
    return max(min(max(entries // 3, FEWEST), MOST) // per_row, 1)
