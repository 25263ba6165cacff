"""The incongruity and subjectivity modules (Ziser, Kravi & Carmel 2020), on one vector a word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rimshot.detection.head import Floats, head_logits
from rimshot.detection.vocabulary import CODE, RESERVED, Vocabulary, WordBatch
from rimshot.models.folder import Weights
from rimshot.models.linear import sigmoid
from rimshot.models.packing import table_rows, unpack_words

TITLE_WORDS = 24


@dataclass(frozen=True, slots=True)
class ModuleScores:
    """What the modules make of some texts.

    Attributes:
        words: The texts, numbered.
        incongruity: NaN where the title has no word that the module knows.
        subjectivity: From 0 for a seller's description to 1 for a review.
        english: The evidence that a text is English. It needs more than 0.
        feed_classifier: Whether the classifier was trained with the two scores.
    """

    words: WordBatch
    incongruity: Floats
    subjectivity: Floats
    english: Floats
    feed_classifier: bool

    def scores(self) -> Floats:
        """Return the two scores as a classifier takes them: centred, and zero where there is none."""
        if not self.feed_classifier:
            return np.zeros((len(self.subjectivity), 2))
        return np.nan_to_num(4 * np.column_stack([self.incongruity, self.subjectivity]) - 2)


class Modules:
    """Scores texts for incongruity with their titles, and for subjectivity.

    A model that reads no titles has no incongruity module. It reports subjectivity, but its classifier does not use it.
    """

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.vocabulary = Vocabulary(unpack_words(weights["vocabulary"]))
        self.reads_titles = "topic" in weights

    def read(self, texts: Sequence[Sequence[str]], titles: Sequence[Sequence[str]]) -> ModuleScores:
        """Score each text, which has a word at least, against its title, which may have none."""
        words = WordBatch(texts, self.vocabulary)
        incongruity = np.full(len(texts), np.nan)
        in_title = np.zeros(len(words.places), bool)
        if self.reads_titles:
            titles = [title[:TITLE_WORDS] or RESERVED[:1] for title in titles]
            pairs = zip(texts, map(set, titles), strict=True)
            in_title = np.fromiter((word in title for text, title in pairs for word in text), bool)
            incongruity = self._incongruity(words, WordBatch(titles, self.vocabulary), in_title)
        tone = words.total(table_rows(self._weights, "tone", words.numbers)[words.places, 0])
        subjectivity = sigmoid(tone / np.sqrt(words.lengths) + self._weights["tone.bias"])
        evidence = np.fromiter(map(self.vocabulary.evidence, words.distinct, words.numbers.tolist()), float)
        # A word of the title, such as a brand, is no sign of another language.
        english = words.total(np.where(in_title, evidence.clip(0)[words.places], evidence[words.places]))
        return ModuleScores(words, incongruity, subjectivity, english, feed_classifier=self.reads_titles)

    def _incongruity(self, words: WordBatch, titles: WordBatch, in_title: NDArray[np.bool_]) -> Floats:
        """Compare the topics of text and title. The longer a word's vector, the more it says of the topic."""
        vectors = table_rows(self._weights, "topic", words.numbers)
        text_topic = _summed(words, vectors)
        title_topic = _summed(titles, table_rows(self._weights, "topic", titles.numbers))
        text_size = np.linalg.norm(text_topic, axis=1)
        title_size = np.linalg.norm(title_topic, axis=1)
        cosine = (text_topic * title_topic).sum(1) / (text_size * title_size + 1e-6)
        weight = np.linalg.norm(vectors, axis=1)[words.places]
        sizes = np.log1p(np.column_stack([words.total(weight), text_size, title_size]))
        shared_weight = words.total(np.where(in_title, weight, 0))
        likeness = np.column_stack([4 * cosine, np.log1p(shared_weight)])
        incongruity = sigmoid(head_logits(self._weights, "incongruity", sizes, likeness)[:, 0])
        is_known_word = np.array([not word.isdigit() for word in titles.distinct]) & (titles.numbers > CODE)
        return np.where(titles.total(is_known_word[titles.places]) > 0, incongruity, np.nan)


def _summed(batch: WordBatch, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    sums = np.empty((len(batch.lengths), vectors.shape[1]), np.float32)
    for rows, places in batch.by_length():
        sums[rows] = vectors[places].sum(1)
    return sums
