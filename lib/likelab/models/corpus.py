"""Counts of words in documents, laid out for the sums that pLSA needs.

With A = P(z|d) and B = P(w|z), the model is P = AB. The responsibility of topic z for a token is
A[d,z] B[z,w] / P[d,w], but that three-way array is never built: with R = counts / P, its sums
over words and over documents are A ∘ RBᵀ and B ∘ AᵀR. `sums` gives L, RBᵀ and AᵀR.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from likelab.models.blocks import blocks
from likelab.models.cores import share_out
from likelab.models.errors import FitError
from likelab.models.inputs import Array, default_names, read_examples, require_finite, require_rows

CROWDED = 0.15  # the share of filled cells above which whole matrix products are quicker


class DenseCorpus:
    """Works on every cell, a block of documents at a time."""

    def __init__(self, counts: Array) -> None:
        self.lengths, self.frequencies = counts.sum(axis=1), counts.sum(axis=0)
        spans = blocks(len(counts), max(8, 2**16 // counts.shape[1]))
        pieces = [np.ascontiguousarray(counts[docs]) for docs in spans]
        self.blocks = [(docs, N, _bundles(N)) for docs, N in zip(spans, pieces)]

    def sums(self, A: Array, B: Array) -> tuple[float, Array, Array]:
        by_document = np.empty_like(A)

        def add_up(share: Sequence[Any]) -> tuple[float, Array]:
            L, by_word = 0.0, np.zeros(B.T.shape)
            for docs, N, bundles in share:
                P = A[docs] @ B
                L += sum(count @ np.log(P.take(cells).prod(axis=0)) for cells, count in bundles)
                R = np.divide(N, P, out=P)
                by_document[docs] = R @ B.T
                by_word += R.T @ A[docs]
            return float(L), by_word

        terms, by_word = zip(*share_out(add_up, self.blocks))
        return sum(terms), by_document, reduce(np.add, by_word).T.copy()


def _bundles(N: Array) -> list[tuple[Array, Array]]:
    """The filled cells, as bundles of 8 with one count and leftover bundles of 1, with the counts.

    Logarithms would take half the time, but c log p + c log q = c log pq: one serves a bundle.
    """
    key = np.minimum(np.ceil(N), 255).astype(np.uint8).ravel()  # bytes sort in linear time
    cells = np.argsort(key, kind="stable")[key.size - np.count_nonzero(key) :]
    spare = len(cells) % 8
    eights = cells[spare:].reshape(-1, 8).T
    count = N.take(eights)
    alike = (count == count[0]).all(axis=0)
    ones = np.concatenate([cells[:spare], eights[:, ~alike].ravel()])
    return [(eights.compress(alike, axis=1), count[0, alike]), (ones[None], N.take(ones))]


class SparseCorpus:
    """Works on the filled cells alone."""

    def __init__(self, counts: Any) -> None:
        self.counts, self.lengths, self.frequencies = counts, counts.sum(axis=1), counts.sum(axis=0)
        documents = np.arange(counts.shape[0], dtype=counts.indices.dtype)
        self.docs = np.repeat(documents, np.diff(counts.indptr))
        self.R = type(counts)((np.empty(counts.nnz), counts.indices, counts.indptr), counts.shape)

    def sums(self, A: Array, B: Array) -> tuple[float, Array, Array]:
        L, Bt, N = 0.0, np.ascontiguousarray(B.T), self.counts
        for cells in blocks(N.nnz):
            rows, columns = A.take(self.docs[cells], axis=0), Bt.take(N.indices[cells], axis=0)
            P = np.einsum("ck,ck->c", rows, columns)
            L += N.data[cells] @ np.log(P)
            self.R.data[cells] = N.data[cells] / P
        return float(L), self.R @ Bt, (self.R.T @ A).T


Corpus = DenseCorpus | SparseCorpus


def read_corpus(counts: Any) -> tuple[Corpus, tuple[str, ...]]:
    """The counts, in whichever layout is quicker for them, and the names of the words."""
    if len(getattr(counts, "shape", (0, 0))) != 2:
        raise FitError(
            "wrong_shape", "counts needs a row for each document, a column for each word."
        )
    if hasattr(counts, "tocsr"):
        N, words = _compress(counts), default_names(counts.shape[1])
        values, filled = N.data, N.nnz
        if not (np.isfinite(values).all() and (values >= 0).all()):  # find the rows to name
            require_finite(N.sum(axis=1), (), "counts")
            _require_positive(N.minimum(0).sum(axis=1))
    else:
        table = read_examples(counts, "counts")
        N, words, filled = table.values, table.columns, np.count_nonzero(table.values > 0)
        _require_positive(N.min(axis=1, initial=0))
    if not N.sum() > 1e-50:
        raise FitError(
            "no_data", "Every count is 0, or next to it. Check how the words were counted."
        )
    share = filled / (N.shape[0] * N.shape[1])
    if isinstance(N, np.ndarray):
        return DenseCorpus(N) if share > CROWDED else SparseCorpus(_compress(N)), words
    return DenseCorpus(N.toarray()) if share > 0.5 else SparseCorpus(N), words


def _require_positive(lowest: Array) -> None:
    require_rows(lowest >= 0, "negative_values", "counts has negative values", "Give raw counts.")


def _compress(counts: Any) -> Any:
    from scipy.sparse import csr_array  # here, as small corpora never need it

    return csr_array(counts, dtype=float)
