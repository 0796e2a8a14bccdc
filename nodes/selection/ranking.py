"""Orders pieces by how likely they are to hold the answer: keywords first, then embeddings on the few best."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from core.text import STOP_WORDS, stem, terms, words
from nodes.selection.splitting import Piece

Scores = NDArray[np.float64]

SHORTLIST = 10
"""Pieces that are embedded."""

BLOCK_WEIGHT = 1.0
BEFORE_WEIGHT = 0.2
MEANING_WEIGHT = 0.5
FIGURE_WEIGHT = 0.1

_WANTS_FIGURE = re.compile(
    r"\b(?:when|how (?:many|much|long|old|far|tall|big)|what (?:year|time|date|percent\w*))\b", re.I
)


def bm25(query: Sequence[str], documents: Sequence[Sequence[str]], k1: float = 0.9, b: float = 0.4) -> Scores:
    """Scaled so that the best document scores 1."""
    wanted = {term: column for column, term in enumerate(dict.fromkeys(query))}
    counts = np.zeros((len(documents), len(wanted)))
    for row, document in enumerate(documents):
        for term, count in Counter(term for term in document if term in wanted).items():
            counts[row, wanted[term]] = count
    lengths = np.array([len(document) for document in documents], dtype=float)
    holding = (counts > 0).sum(axis=0)
    rarity = np.log(1 + (len(documents) - holding + 0.5) / (holding + 0.5))
    damping = k1 * (1 - b + b * lengths / max(lengths.mean(), 1))
    scores: Scores = (counts / (counts + damping[:, None])) @ rarity
    return scores / (scores.max() or 1)


def by_keywords(topic: str, pieces: Sequence[Piece]) -> Scores:
    """A sentence often names its subject only as "it", so its paragraph and the sentence before it count too."""
    query = terms(re.sub(r"(?i)\bhow (?:many|much)\b", " ", topic))
    held = [_terms_for(query, piece.text) for piece in pieces]
    own = bm25(query, held)

    blocks: dict[tuple[int, int], list[str]] = defaultdict(list)
    for piece, its in zip(pieces, held, strict=True):
        block = blocks[piece.page_id, piece.block]
        block.extend(its if block else _terms_for(query, piece.heading) + its)
    of_block = dict(zip(blocks, bm25(query, list(blocks.values()), k1=1.2, b=0.75), strict=True))
    keys = [(piece.page_id, piece.block) for piece in pieces]
    scores: Scores = own + BLOCK_WEIGHT * np.array([of_block[key] for key in keys])
    scores[1:] += BEFORE_WEIGHT * own[:-1] * np.array([a == b for a, b in pairwise(keys)])
    if _WANTS_FIGURE.search(topic):
        scores *= 1 + FIGURE_WEIGHT * np.array([bool(re.search(r"\d", piece.text)) for piece in pieces])
    # Where words say nothing, as for "summarise this", the start of each page comes first.
    scores += 0.01 / (1 + np.array([piece.position for piece in pieces]))
    return scores


def _terms_for(query: Sequence[str], text: str) -> list[str]:
    """Stemming is slow, and keeps the first letter, so a word that cannot match the query is left as it is."""
    initials = {term[0] for term in query}
    return [stem(word) if word[0] in initials else word for word in words(text) if word not in STOP_WORDS]


def with_meaning(scores: Scores, shortlist: NDArray[np.intp], cosines: NDArray[np.float32]) -> Scores:
    """Cosines count relative to each other, because every embedder has a range of its own."""
    lifted = scores.copy()
    lifted[shortlist] += MEANING_WEIGHT * (cosines - cosines.min()) / (float(np.ptp(cosines)) or 1)
    return lifted


def coverage(crux: str, texts: Sequence[str]) -> float:
    """The share of the question's terms that the texts hold."""
    needed = set(query := terms(crux))
    return len(needed.intersection(_terms_for(query, " ".join(texts)))) / len(needed) if needed else 1
