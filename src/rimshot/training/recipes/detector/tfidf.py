"""A TF-IDF classifier: a baseline, and the miner of hard negatives."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union


def fit_tfidf(texts: Sequence[str], is_joke: Sequence[bool]) -> Callable[[Sequence[str]], NDArray[np.float64]]:
    """Return a function from texts to probabilities of a joke, on word and character n-grams."""
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\S+", sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2, sublinear_tf=True),
    )
    pipeline = make_pipeline(features, LogisticRegression(C=3, solver="liblinear", random_state=0))
    pipeline.fit(texts, is_joke)
    return lambda unseen: np.asarray(pipeline.predict_proba(unseen)[:, 1])


def most_jokelike(candidates: Sequence[str], texts: Sequence[str], is_joke: Sequence[bool], count: int) -> list[int]:
    """Return the places of the candidates that a classifier of the labelled texts likes best for jokes."""
    places: list[int] = np.argsort(-fit_tfidf(texts, is_joke)(candidates), kind="stable")[:count].tolist()
    return places
