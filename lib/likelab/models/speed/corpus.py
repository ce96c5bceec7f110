"""pLSA's E-step, a block of documents at a time, on dense or sparse counts.

The formulas are in plsa.TopicModel.step. Here A is doc_topics, B is topics, N is the counts, P is
their model AB, and R is N / P.
"""

from typing import Any

import numpy as np

from likelab.models.guards.inputs import Array
from likelab.models.speed.blocks import FEWEST, block_size, blocks
from likelab.models.speed.cores import add_up
from likelab.models.speed.logs import WeightedLogs

# The share of filled cells above which whole matrix products are the quicker. Sparse counts are
# made dense only where that takes little more memory.
CROWDED, CROWDED_IF_SPARSE = 0.1, 0.5


class Corpus:
    def __init__(self, N: Any, names: tuple[str, ...]) -> None:
        self.words = names
        (documents, words), dense = N.shape, isinstance(N, np.ndarray)
        filled = np.count_nonzero(N) if dense else N.nnz
        self.blocks: list[DenseBlock | SparseBlock]
        if filled > (CROWDED if dense else CROWDED_IF_SPARSE) * documents * words:
            size = max(block_size(documents * words // 2, 2 * words), 8)  # the blocks keep some too
            self.blocks = [DenseBlock(N, docs) for docs in blocks(documents, size)]
        else:
            # Each block gives an array as large as the topics, so there are not many.
            size = max(FEWEST // 6, 4 * words) * documents // filled + 1
            self.blocks = [SparseBlock(N, docs) for docs in blocks(documents, size)]
        self.lengths = np.asarray(N.sum(axis=1, dtype=float))
        self.frequencies = np.asarray(N.sum(axis=0, dtype=float))

    def expected_tokens(self, A: Array, B: Array) -> tuple[float, Array, Array]:
        """L, and the expected counts of each topic: by document like A, and by word like B."""
        u = np.empty(A.shape)
        B = np.asfortranarray(B)  # keeps a word's topics together

        def in_block(block: DenseBlock | SparseBlock) -> tuple[float, Array]:
            L, R = block.ratios(A[block.docs], B)
            u[block.docs] = R @ B.T
            return L, R.T @ A[block.docs]

        L, v = add_up(in_block, self.blocks)
        u *= A
        v *= B.T
        return L, u, v.T


class DenseBlock:
    """Works on every cell."""

    def __init__(self, N: Any, docs: slice) -> None:
        part = N[docs] if isinstance(N, np.ndarray) else N[docs].toarray()
        if not (part.flags.c_contiguous and isinstance(N, np.ndarray)):
            part = _compact(part)
        self.docs, self.N = docs, part
        self.weighted_logs = WeightedLogs(self.N)

    def ratios(self, A: Array, B: Array) -> tuple[float, Array]:
        """L and R."""
        P = A @ B
        return self.weighted_logs(P), np.divide(self.N, P, out=P)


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

    def ratios(self, A: Array, B: Array) -> tuple[float, Any]:
        P = np.empty(len(self.counts))
        docs = np.repeat(np.arange(len(A)), np.diff(self.starts))
        for cells in blocks(len(P), max(FEWEST // (4 * len(B)), 256)):
            rows, columns = A.take(docs[cells], axis=0), B.T.take(self.words[cells], axis=0)
            np.einsum("ck,ck->c", rows, columns, out=P[cells])
            del rows, columns
        L = np.dot(self.counts, np.log(P))
        R = np.divide(self.counts, P, out=P)
        return L, self.matrix((R, self.words, self.starts), (len(A), B.shape[1]))
