"""Share blocks of rows among the processor's cores.

NumPy would share out each matrix product, but a block is too small for that to pay, and the rest of
the work would stay on one core. So its products get one thread, and each core gets its own blocks.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, reduce
from itertools import pairwise
from typing import Any, TypeVar

from likelab.models.speed.blocks import MOST

BYTES_FOR_A_CORE = 12 * MOST  # a block of float64, and half as much again

Piece = TypeVar("Piece")
Result = TypeVar("Result")
_CREW: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("crew", default=None)


def add_up(work: Callable[[Piece], Iterable[Any]], pieces: Sequence[Piece]) -> list[Any]:
    """`work` gives several numbers or arrays for each piece. This gives the total of each."""
    if len(pieces) == 1:
        return list(work(pieces[0]))

    def added(totals: list[Any], terms: Iterable[Any]) -> list[Any]:
        return list(map(operator.iadd, totals, terms))  # in place, and one term at a time

    def total(share: Sequence[Piece]) -> list[Any]:
        return reduce(added, map(work, share[1:]), list(work(share[0])))

    return reduce(added, _share_out(total, pieces))


def combine(
    work: Callable[[Piece], Result],
    pieces: Sequence[Piece],
    merge: Callable[[Result, Result], Result],
) -> Result:
    """The same for results that are not simply added: `merge` makes one out of two."""
    if len(pieces) == 1:
        return work(pieces[0])
    return reduce(merge, _share_out(lambda share: reduce(merge, map(work, share)), pieces))


def each(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """`[work(piece) for piece in pieces]`."""
    return combine(lambda piece: [work(piece)], pieces, operator.iadd)


@contextmanager
def all_cores(entries: int, input_bytes: int) -> Iterator[None]:
    """While working on so many numbers, use as many cores as NumPy would, up to eight.

    Each has a block in hand, so beyond two there are only as many as the input's size can excuse.
    """
    if entries <= 5000:
        yield
        return
    blas = _linear_algebra()
    allowed = max((library.num_threads for library in blas.lib_controllers), default=1)
    cores = min(allowed, 8, max(2, input_bytes // BYTES_FOR_A_CORE))
    with blas.limit(limits=1), ThreadPoolExecutor(cores) as threads:
        before = _CREW.set((threads, cores))
        try:
            yield
        finally:
            _CREW.reset(before)


def _share_out(work: Callable[[Sequence[Piece]], Result], pieces: Sequence[Piece]) -> list[Result]:
    """Cut the pieces into a share for each core, and return what `work` makes of each share."""
    if (crew := _CREW.get()) is None:
        return [work(pieces)]
    threads, cores = crew[0], min(crew[1], len(pieces))
    cuts = pairwise(len(pieces) * i // cores for i in range(cores + 1))
    first, *rest = (pieces[start:stop] for start, stop in cuts)
    # The context carries NumPy's settings for overflow into the other threads.
    others = [threads.submit(copy_context().run, work, share) for share in rest]
    return [work(first), *(other.result() for other in others)]


@cache
def _linear_algebra() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
