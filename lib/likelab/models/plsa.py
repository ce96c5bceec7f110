"""Probabilistic latent semantic analysis (lesson 11): P(w|d) = Σ_z P(z|d) P(w|z)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from likelab.models.em import Iterate, Parameters, Run
from likelab.models.errors import FitError, listing
from likelab.models.guards.documents import read_documents
from likelab.models.guards.inputs import Array, read_whole
from likelab.models.guards.settings import Settings, read_settings
from likelab.models.restarts import best_run
from likelab.models.speed.cores import add_up, all_cores
from likelab.models.speed.corpus import Block, Corpus
from likelab.models.speed.momentum import push_probabilities

TINY = 1e-100  # added to expected counts, so that an empty document or unused word is not 0 / 0


@dataclass(frozen=True, eq=False)
class PlsaFit:
    doc_topics: Array  # P(z|d), (documents, k): the lesson's `weights`
    topics: Array  # P(w|z), (k, words)
    weights: Array  # each topic's share of all the tokens, as a mixture's weights are of its points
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
    Otherwise there are `restarts`, and the heaviest topic comes first. With `steps` it is
    plain EM, for at most so many. `tol` is the gain in L, for each token, not worth having.
    """
    corpus, k = Corpus(*read_documents(counts)), read_whole(k, "k")
    settings = read_settings(restarts, seed, steps, tol)
    _refuse_too_many_topics(corpus, k)
    shapes = [(len(corpus.lengths), k), (k, len(corpus.words))]
    starts = _random_starts(shapes, settings) if start is None else [_given_start(start, shapes)]
    with np.errstate(all="ignore"), all_cores(corpus.cells, corpus.nbytes):
        run = best_run(TopicModel(corpus), starts, settings)
    if run is None:
        raise FitError(
            "bad_argument" if start is not None else "out_of_range",
            "Some word that occurs has a probability too near 0 to compute with. Check the start "
            "for zeros, and the counts for wild values.",
        )
    return _report(run, corpus, heaviest_first=start is None)


class TopicModel:
    """An em.Model whose parameters are doc_topics, P(z|d), and topics, P(w|z)."""

    plain_steps, frames = 1, 0

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.size = corpus, float(corpus.lengths.sum())

    def step(self, parameters: Parameters) -> tuple[float, Parameters]:
        """The M-step turns the expected counts of each topic into probabilities."""
        L, u, v = expected_tokens(self.corpus, *parameters)
        return L, (_normalize(u), _normalize(v))

    def pushed(self, here: Iterate, earlier: Parameters, momentum: float) -> Parameters:
        parts = zip(here.improved, here.parameters, earlier)
        return tuple(_normalize(push_probabilities(*part, momentum)) for part in parts)

    def is_sound(self, parameters: Parameters, converged: bool) -> bool:
        return True  # L is never above 0, so nothing can collapse


def expected_tokens(corpus: Corpus, weights: Array, topics: Array) -> tuple[float, Array, Array]:
    """L, and the lesson's E-step, a block of documents at a time:

    r = counts / (weights @ topics)
    u, v = weights * (r @ topics.T), topics * (weights.T @ r)
    """
    u = np.empty(weights.shape)
    topics = np.asfortranarray(topics)  # keeps a word's topics together

    def in_block(block: Block) -> tuple[float, Array]:
        some = weights[block.docs]
        L, r = block.ratios(some, topics)  # with h = some @ topics: Σ counts log h, counts / h
        u[block.docs] = some * (r @ topics.T)
        return L, (r.T @ some).T

    L, v = add_up(in_block, corpus.blocks)
    v *= topics
    return L, u, v


def _normalize(counts: Array) -> Array:
    """Each row scaled to sum to 1, in place."""
    counts += TINY
    counts /= counts.dot(_ones(counts.shape[1]))  # the sums, but quicker on short rows
    return counts


@lru_cache(maxsize=2)
def _ones(rows: int) -> Array:
    return np.ones((rows, 1))


def _report(run: Run, corpus: Corpus, heaviest_first: bool) -> PlsaFit:
    doc_topics, topics = run.parameters
    shares = corpus.lengths @ doc_topics / corpus.lengths.sum()
    if len(run.trace) > 1:
        doc_topics[corpus.lengths == 0] = shares  # with no words to go on, guess the average
        topics[:, corpus.frequencies == 0] = 0
    order = np.argsort(-shares, kind="stable") if heaviest_first else np.arange(len(shares))
    return PlsaFit(
        doc_topics=doc_topics[:, order],
        topics=topics[order],
        weights=shares[order],
        log_likelihood=float(run.trace[-1]),
        columns=corpus.words,
        converged=run.converged,
        iterations=len(run.trace) - 1,
        trace=np.array(run.trace),
    )


def _refuse_too_many_topics(corpus: Corpus, k: int) -> None:
    documents, used = np.count_nonzero(corpus.lengths), np.count_nonzero(corpus.frequencies)
    if k > min(documents, used):
        raise FitError(
            "too_many_topics",
            f"The counts fill {documents:,} documents and {used:,} words, which "
            f"{min(documents, used):,} topics already fit exactly. Lower k from {k:,}.",
        )


def _random_starts(shapes: list[tuple[int, int]], settings: Settings) -> Iterator[Parameters]:
    """Exponential draws, scaled to sum to 1, make every set of probabilities equally likely."""
    rng = np.random.default_rng(settings.seed)
    for _ in range(settings.restarts):
        yield tuple(_normalize(rng.exponential(size=shape)) for shape in shapes)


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
    return tuple(map(_normalize, tables))
