"""Share blocks of rows among the processor's cores.

NumPy would share out each matrix product, but a block is too small for that to pay, and the rest of
the work would stay on one core. So its products get one thread, and each core gets its own blocks.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")
_CREW: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("crew", default=None)


@contextmanager
def all_cores(entries: int) -> Iterator[None]:
    """While working on so many numbers, let `share_out` use as many cores as NumPy would."""
    if entries <= 5000:
        yield
        return
    blas = _linear_algebra()
    cores = min(8, max((library.num_threads for library in blas.lib_controllers), default=1))
    with blas.limit(limits=1), ThreadPoolExecutor(cores) as threads:
        before = _CREW.set((threads, cores))
        try:
            yield
        finally:
            _CREW.reset(before)


def share_out(work: Callable[[Sequence[Piece]], Result], pieces: Sequence[Piece]) -> list[Result]:
    """Deal the pieces into shares, and return what `work` makes of each share."""
    if len(pieces) < 4 or (crew := _CREW.get()) is None:
        return [work(pieces)]
    # Two pieces a share at least, so that the work in hand is never more than half of it all.
    threads, shares = crew[0], min(crew[1], len(pieces) // 2)
    # The context carries NumPy's settings for overflow into the other threads.
    others = [threads.submit(copy_context().run, work, pieces[i::shares]) for i in range(1, shares)]
    return [work(pieces[::shares]), *(other.result() for other in others)]


@cache
def _linear_algebra() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
