"""Probabilistic latent semantic analysis: P(w|d) = Σ_z P(z|d) P(w|z)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from likelab.models.cores import all_cores
from likelab.models.corpus import Corpus, read_corpus
from likelab.models.em import Parameters, Settings, best_run
from likelab.models.errors import FitError, listing
from likelab.models.inputs import Array, read_whole

TINY = 1e-100  # added to expected counts, so that an empty document or unused word is not 0 / 0


@dataclass(frozen=True, eq=False)
class PlsaFit:
    doc_topics: Array  # P(z|d), (documents, k)
    topics: Array  # P(w|z), (k, words)
    weights: Array  # each topic's share of the tokens
    log_likelihood: float  # Σ count × log P(w|d)
    columns: tuple[str, ...]  # the words
    converged: bool  # False only if `steps` cut the run short
    iterations: int
    trace: Array  # L at the start and after every iteration

    def predict(self) -> Array:
        """P(w|d) for the documents that were fitted. pLSA has no model of a new document."""
        return self.doc_topics @ self.topics

    def top_words(self, count: int = 10) -> list[list[str]]:
        """The likeliest words of each topic."""
        best = np.argsort(-self.topics, axis=1, kind="stable")[:, : read_whole(count, "count")]
        return [[self.columns[w] for w in row] for row in best]


def fit_plsa(
    counts: Any,
    k: int,
    *,
    start: Any = None,
    restarts: int = 1,
    seed: Any = 0,
    steps: int | None = None,
    tol: float = 1e-6,
) -> PlsaFit:
    """A local maximum of L for k topics. `counts` is (documents, words), dense or sparse.

    With `start`, a pair (doc_topics, topics), there is one run and the topics keep their order.
    Otherwise there are `restarts`, and the heaviest topic comes first. `steps` cuts the run
    short. `tol` is the gain in L, for each token, that is not worth having.
    """
    (corpus, words), k = read_corpus(counts), read_whole(k, "k")
    settings = Settings.read(restarts, seed, steps, tol)
    documents, used = np.count_nonzero(corpus.lengths), np.count_nonzero(corpus.frequencies)
    if k > min(documents, used):
        raise FitError(
            "too_many_topics",
            f"The counts fill {documents:,} documents and {used:,} words, which "
            f"{min(documents, used):,} topics already fit exactly. Lower k from {k:,}.",
        )
    shapes, tokens = [(len(corpus.lengths), k), (k, len(words))], corpus.lengths.sum()
    starts: Iterator[Parameters]
    if start is None:
        draw = settings.rng.exponential  # scaled to sum to 1, these are uniform on the simplex
        starts = (tuple(_rows(draw(size=s)) for s in shapes) for _ in range(settings.restarts))
    else:
        starts = iter([_given_start(start, shapes)])
    with np.errstate(all="ignore"), all_cores(len(corpus.lengths) * len(words)):
        run = best_run(partial(_em_step, corpus), starts, settings, tokens)
    if run is None:
        raise FitError(
            "bad_argument" if start is not None else "out_of_range",
            "Some word that occurs has a probability too near 0 to compute with. Check the start "
            "for zeros, and the counts for wild values.",
        )

    A, B = run.parameters
    weights = corpus.lengths @ A / tokens
    if len(run.trace) > 1:
        A[corpus.lengths == 0] = weights  # with no words to go on, the best guess is the average
        B[:, corpus.frequencies == 0] = 0
    order = np.argsort(-weights, kind="stable") if start is None else np.arange(k)
    return PlsaFit(
        doc_topics=A[:, order],
        topics=B[order],
        weights=weights[order],
        log_likelihood=run.trace[-1],
        columns=words,
        converged=run.converged,
        iterations=len(run.trace) - 1,
        trace=np.array(run.trace),
    )


def _em_step(corpus: Corpus, parameters: Parameters) -> tuple[float, Parameters] | None:
    A, B = parameters
    L, by_document, by_word = corpus.sums(A, B)
    # The E-step gives expected counts of each topic; the M-step makes them probabilities.
    by_document *= A
    by_word *= B
    return (L, (_rows(by_document), _rows(by_word))) if np.isfinite(L) else None


def _rows(expected: Array) -> Array:
    """Each row scaled to sum to 1, in place."""
    expected += TINY
    expected /= expected.sum(axis=1, keepdims=True)
    return expected


def _given_start(start: Any, shapes: list[tuple[int, int]]) -> Parameters:
    if isinstance(start, PlsaFit):
        start = start.doc_topics, start.topics
    try:
        tables = [np.array(table, dtype=float) for table in start]
    except (TypeError, ValueError):
        tables = []
    if [t.shape for t in tables] != shapes or not all(
        ((t >= 0) & (t < np.inf)).all() for t in tables
    ):
        raise FitError(
            "bad_argument",
            f"start must be (doc_topics, topics): probabilities of shapes {listing(shapes)}.",
        )
    return tuple(map(_rows, tables))
