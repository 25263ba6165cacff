"""The recipe of the `language` tables that wordplay stands on: words, sounds, senses and two sentence models."""

import logging
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np

from rimshot.errors import Fix, RimshotError
from rimshot.language.lists import familiar_phrases, first_names
from rimshot.language.ngrams import NAME, POSSESSIVE_NAME, QUESTION, RESERVED, STOP, UNKNOWN
from rimshot.language.words import spoken_words
from rimshot.models.folder import Model, Weights
from rimshot.models.hub import DEFAULT_BASE
from rimshot.models.packing import pack_table, pack_words, table_rows
from rimshot.training.cards import rebuilt
from rimshot.training.datasets import sentences as corpus
from rimshot.training.datasets.files import data_folder
from rimshot.training.networks.word_table import word_vectors
from rimshot.training.recipes.language.ngrams import count_ngrams
from rimshot.training.recipes.language.sentence_model import train_sentence_model
from rimshot.training.recipes.language.spelling import read_cmudict, train_speller
from rimshot.training.recipes.language.wordnet import WordNet
from rimshot.training.trainer import Schedule

PathLike = str | os.PathLike[str]

_WORDS = 26_000
_VECTOR_WIDTH = 112
_LONGEST_SENTENCE = 20
_SYNONYMS = 3
# More subjects than the sentence corpus has, for the words' frequencies alone.
_COUNTED = {"text/subjectivity/sentences.csv.gz": "text", "text/onion_or_not/data.csv.gz": "text"}
_SOURCES = [
    {"name": "CMU Pronouncing Dictionary", "licence": "BSD-2-Clause"},
    {"name": "WordNet 3.0 (Princeton University)", "licence": "WordNet 3.0"},
    *corpus.SOURCES,
    {"name": "Word counts of SubjQA, product descriptions and OnionOrNot", "licence": "unstated; CC BY-SA 4.0"},
    {"name": "Rimshot's lists of phrases and names (model-written)", "licence": "Apache-2.0"},
]
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class LanguageSettings:
    """`base` gives the words' vectors, and is not needed to use the tables."""

    base: str = DEFAULT_BASE
    sentence_schedule: Schedule = field(
        default=Schedule(epochs=4, batch_size=128, learning_rate=4e-3, weight_decay=0.03)
    )
    speller_schedule: Schedule = field(default=Schedule(epochs=4, batch_size=512, learning_rate=4e-3))


def train(
    *,
    data: PathLike | None = None,
    cmudict: PathLike | None = None,
    wordnet: PathLike | None = None,
    seed: int = 0,
    settings: LanguageSettings | None = None,
) -> Model:
    """`cmudict` is a `cmudict.dict` file, and `wordnet` the folder that holds `data.noun`."""
    if cmudict is None or wordnet is None:
        raise RimshotError(
            "This needs CMUdict and WordNet.",
            "Name them with {} and {}. docs/data.md says where to get them.",
            Fix("cmudict", "FILE"),
            Fix("wordnet", "DIR"),
        )
    settings = settings or LanguageSettings()
    folder = data_folder(data)
    dictionary = read_cmudict(Path(cmudict))
    net = WordNet(Path(wordnet))
    texts = corpus.everyday_sentences(folder) + corpus.chat_lines(folder)
    people, capitalised = _proper_words(texts, net)
    texts += familiar_phrases() * 2
    other = [text for file, column in _COUNTED.items() for text in corpus.texts_in(folder, file, "train", column)]
    counts: Counter[str] = Counter()
    for weight, group in ((4, texts), (1, other)):
        for text in group:
            counts.update(spoken_words(text) * weight)
    common = {word for word in dictionary if net.is_common_word(word)}
    found = {word: net.lemma(word, common) for word in dictionary}
    lemmas = {word: lemma for word, lemma in found.items() if lemma}

    def belongs(word: str) -> bool:
        return word in dictionary and word not in people and (word in common or word in lemmas or counts[word] >= 24)

    words = RESERVED + sorted(filter(belongs, counts), key=lambda word: (-counts[word], word))[:_WORDS]
    sentences = _numbered(texts, words, people, Random(seed))
    seen = np.bincount(np.concatenate(sentences), minlength=len(words))
    frequency = seen + np.array([counts[word] for word in words]) / 20 + 0.2
    frequency /= frequency.sum()
    vectors = pack_table("vectors", word_vectors(words, settings.base)[:, :_VECTOR_WIDTH])

    _log.info("Training the sentence model")
    stored_vectors = table_rows(vectors, "vectors")
    sentence_model = train_sentence_model(sentences, stored_vectors, frequency, settings.sentence_schedule, seed)
    _log.info("Training the speller")
    parts = {
        "dictionary": {"words": pack_words(dictionary), "sounds": pack_words(map(" ".join, dictionary.values()))},
        "speller": train_speller(dictionary, settings.speller_schedule, seed),
        "vocabulary": {
            "words": pack_words(words),
            "log_frequency": np.log(frequency).astype(np.float16),
            "is_proper": np.array([word in capitalised for word in words]),
            "inflected": pack_words(lemmas),
            "lemmas": pack_words(lemmas.values()),
        },
        "vectors": vectors,
        "ngrams": count_ngrams(sentences, len(words)),
        "sentence_model": sentence_model,
        "senses": _senses(net, sorted(common), counts),
    }
    return Model(rebuilt("language", _SOURCES, settings, seed).card(sentence_model), parts)


def _proper_words(texts: list[str], net: WordNet) -> tuple[set[str], set[str]]:
    """Return people's names, and all words that nearly always have a capital inside a sentence."""
    inside = Counter(word for text in texts for word in re.findall(r"(?<=[a-z,] )[A-Za-z]+(?:'[a-z]+)?", text))
    capitalised = {
        word.lower() for word, times in inside.items() if word.istitle() and times > 4 * inside[word.lower()]
    }
    capitalised |= {"i'm", "i'll", "i've", "i'd"}
    # Tatoeba's stock characters are in no list of common names, nor in WordNet.
    stock = {word for word in capitalised if inside[word.title()] > 60 and len(word) > 3 and word not in net.senses}
    names = {name.lower() for name in first_names()} | {word for word in stock if word.isalpha() and word[-1] != "s"}
    people = {name for name in names & capitalised if 20 * inside[name] <= inside[name.title()]}
    return people | {f"{name}'s" for name in people}, capitalised


def _numbered(texts: list[str], words: list[str], people: set[str], random: Random) -> list[list[int]]:
    """Give all people one number. A sixth of Tatoeba is about Tom, so most sentences with a name are left out."""
    numbers = {word: at for at, word in enumerate(words)} | {p: POSSESSIVE_NAME if "'" in p else NAME for p in people}
    sentences = []
    for text in texts:
        sentence = [numbers.get(word, UNKNOWN) for word in spoken_words(text)]
        if 0 < len(sentence) <= _LONGEST_SENTENCE and (NAME not in sentence or random.random() < 0.4):
            sentences.append([*sentence, QUESTION if text.rstrip("\"' ").endswith("?") else STOP])
    return sentences


def _senses(net: WordNet, lemmas: list[str], counts: Counter[str]) -> Weights:
    """Describe each sense as `part of speech:synonyms:broader terms`, with familiar words first."""

    def terms(synset: str | None, lemma: str) -> str:
        others = [word.replace("_", " ") for word in net.members.get(synset or "", ()) if word.lower() != lemma]
        return ",".join(sorted(others, key=lambda word: counts[word] < 8)[:_SYNONYMS])

    def described(lemma: str) -> str:
        synsets = net.senses[lemma]
        if not counts[lemma]:  # a word that no text uses keeps only its parts of speech
            return ";".join(sorted({f"{synset[0]}::" for synset in synsets}))
        return ";".join(f"{s[0]}:{terms(s, lemma)}:{terms(net.broader.get(s), lemma)}" for s in synsets)

    return {"lemmas": pack_words(lemmas), "senses": pack_words(map(described, lemmas))}
