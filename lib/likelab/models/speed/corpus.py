"""pLSA's counts, dense or sparse, in blocks of documents.

For its documents, a block computes h = weights @ topics, and gives L = Σ counts log h and the
ratios r = counts / h.
"""

from typing import Any

import numpy as np

from likelab.models.guards.inputs import Array
from likelab.models.speed.blocks import FEWEST, block_size, blocks
from likelab.models.speed.logs import WeightedLogs

# The share of filled cells above which whole matrix products are the quicker. Sparse counts are
# made dense only where that takes little more memory.
CROWDED, CROWDED_IF_SPARSE = 0.1, 0.5


class Corpus:
    def __init__(self, N: Any, names: tuple[str, ...]) -> None:
        self.words = names
        (documents, words), dense = N.shape, isinstance(N, np.ndarray)
        filled = np.count_nonzero(N) if dense else N.nnz
        self.cells, self.nbytes = documents * words, (N if dense else N.data).nbytes
        self.blocks: list[Block]
        if filled > (CROWDED if dense else CROWDED_IF_SPARSE) * documents * words:
            size = max(block_size(documents * words // 2, 2 * words), 8)  # the blocks keep some too
            self.blocks = [DenseBlock(N, docs) for docs in blocks(documents, size)]
        else:
            # Each block gives an array as large as the topics, so there are not many.
            size = max(FEWEST // 6, 4 * words) * documents // filled + 1
            self.blocks = [SparseBlock(N, docs) for docs in blocks(documents, size)]
        self.lengths = np.asarray(N.sum(axis=1, dtype=float))
        self.frequencies = np.asarray(N.sum(axis=0, dtype=float))


class DenseBlock:
    """Works on every cell."""

    def __init__(self, N: Any, docs: slice) -> None:
        part = N[docs] if isinstance(N, np.ndarray) else N[docs].toarray()
        if not (part.flags.c_contiguous and isinstance(N, np.ndarray)):
            part = _compact(part)
        self.docs, self.N = docs, part
        self.weighted_logs = WeightedLogs(self.N)

    def ratios(self, weights: Array, topics: Array) -> tuple[float, Array]:
        h = weights @ topics
        return self.weighted_logs(h), np.divide(self.N, h, out=h)


def _compact(counts: Array) -> Array:
    """A copy, row by row, and half the size if that loses nothing."""
    with np.errstate(over="ignore"):
        half = counts.astype(np.float32, order="C")
    return half if (half == counts).all() else np.ascontiguousarray(counts)


class SparseBlock:
    """Works on the filled cells alone."""

    def __init__(self, N: Any, docs: slice) -> None:
        from scipy.sparse import csr_array  # here, as crowded counts never need it

        if isinstance(N, np.ndarray):
            N = csr_array(N[docs].astype(float))
            starts = N.indptr
        else:
            starts = N.indptr[docs.start : docs.stop + 1]
        cells = slice(starts[0], starts[-1])
        self.docs, self.matrix = docs, csr_array
        self.counts, self.words, self.starts = N.data[cells], N.indices[cells], starts - starts[0]

    def ratios(self, weights: Array, topics: Array) -> tuple[float, Any]:
        h = np.empty(len(self.counts))
        docs = np.repeat(np.arange(len(weights)), np.diff(self.starts))
        for cells in blocks(len(h), max(FEWEST // (4 * len(topics)), 256)):
            rows = weights.take(docs[cells], axis=0)
            np.einsum("ck,ck->c", rows, topics.T.take(self.words[cells], axis=0), out=h[cells])
            del rows  # before the next are fetched
        L = np.dot(self.counts, np.log(h))
        r = np.divide(self.counts, h, out=h)
        return L, self.matrix((r, self.words, self.starts), (len(weights), topics.shape[1]))


Block = DenseBlock | SparseBlock
