"""A loaded `rewrite` model: a reader that chooses and proposes, and a rater that grades."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rimshot.headlines.edits import Edit
from rimshot.headlines.slots import KINDS, Slot, blanked, marked, slots_of
from rimshot.language.ear import Ear
from rimshot.language.english import english
from rimshot.language.search import Lexicon
from rimshot.language.taste import Taste
from rimshot.language.words import spoken_words
from rimshot.models.folder import Model
from rimshot.models.in_use import Models
from rimshot.models.on_demand import EncoderOnDemand
from rimshot.models.packing import table_rows, unpack_words
from rimshot.wordplay.ears import load_ear

Floats = NDArray[np.float32]

BEST_GRADE = 3.0
FEATURES = ("fits the blank", "sounds alike", "plays on another word")

_GRIM = ("death", "violence", "self_harm")
_ODDS_OF_A_GRIM_WORD = 3.0
_AUDIBLE = 0.35
_SHORTEST_SOUND = 3


@dataclass(frozen=True, slots=True)
class Reading:
    """The log chance that a person would replace each slot, and the chance that the news is tragic."""

    slots: list[Slot]
    log_chances: Floats
    tragedy: float
    kind: str


@dataclass(frozen=True, slots=True)
class Proposals:
    """For each of the model's words: its `FEATURES` in a slot, and the other word that it is closest to."""

    features: Floats
    others: list[str]
    closest_other: NDArray[np.intp]


def log_softmax(logits: Floats) -> Floats:
    logs: Floats = logits - np.logaddexp.reduce(logits, initial=-np.inf)
    return logs


class EditGrader(EncoderOnDemand):
    """The part of a `rewrite` model that `rate` needs, which knows nothing of words' sounds."""

    def __init__(self, model: Model) -> None:
        super().__init__(model.card["base"], model.parts["adapter"])
        self._head = model.parts["head"]

    def grade(self, edit: Edit) -> float:
        score = self.encoder.scored(self.encoder.tokenize(*marked(edit)), self._head)
        return round(min(max(score, 0.0), BEST_GRADE), 3)


class Networks:
    """Threads may share it."""

    def __init__(self, model: Model, grader: EditGrader | None = None, ear: Ear | None = None) -> None:
        self._ear = ear or load_ear(Models())
        card, parts = model.card, model.parts
        self.name = str(card["name"])
        self.words = unpack_words(parts["replacements"]["words"])
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self.weights = np.array(card["weights"]["proposal"], np.float32).reshape(len(FEATURES))
        self.decline_above = float(card["thresholds"]["tragedy"])
        self._reader = EncoderOnDemand(card["base"], parts["reader_adapter"])
        self._reader_head = parts["reader_head"]
        self._replacements = parts["replacements"]
        self.grade = (grader or EditGrader(model)).grade
        self.habits: Floats = parts["tastes"]["habits"]
        """How much each word must be held back, or it would turn up in every other headline."""
        self.charms: Floats = parts["tastes"]["charms"]
        """Each word's mean grade, whatever the headline, less that of all words."""

    def read(self, headline: str) -> Reading:
        encoder, slots = self._reader.encoder, slots_of(headline)
        tokens, firsts = encoder.tokenize.by_character(headline, [slot.start for slot in slots])
        outputs = encoder.tagged(tokens, self._reader_head)
        kinds = np.exp(log_softmax(outputs[:, 1:].mean(0)))
        is_grim = any(Taste().objection([word]) in _GRIM for word in spoken_words(headline))
        odds = float(kinds[1:].sum() / (kinds[0] + 1e-9)) * (_ODDS_OF_A_GRIM_WORD if is_grim else 1)
        tragedy = odds / (1 + odds)
        worst = KINDS[1 + int(kinds[1:].argmax())]
        return Reading(slots[: len(firsts)], log_softmax(outputs[firsts, 0]), tragedy, worst)

    def proposals(self, slot: Slot) -> Proposals:
        encoder, head = self._reader.encoder, self._reader_head
        tokens = encoder.tokenize(*blanked(slot, encoder.tokenize.mask))
        state = encoder.states(tokens)[tokens.ids.index(encoder.tokenize.mask_id)]
        fits = log_softmax(
            self._table @ (head["query.weight"] @ state + head["query.bias"]) + self._replacements["bias"]
        )
        alike = self._likeness(spoken_words(slot.text))
        rest = spoken_words(f"{slot.headline[: slot.start]} {slot.headline[slot.end :]}")
        others = ["", *filter(english().is_content_word, rest)]
        closeness = english().meanings(others) @ self._meanings.T
        features = np.column_stack([fits, alike, (closeness.max(0) - 0.35).clip(0, 0.35)])
        return Proposals(features, others, closeness.argmax(0))

    def _likeness(self, words: list[str]) -> Floats:
        """Return how much each word sounds like some others: 0 if nobody would hear it, or it is a form of them."""
        ear, likeness = self._ear, np.zeros(len(self.words), np.float32)
        if _SHORTEST_SOUND <= len(said := ear.say(words)) <= 4 * _SHORTEST_SOUND:
            lexicon, places = self._lexicon
            matches = lexicon.search(said, ear.costs, starts=[0], beam=400)
            whole = matches[matches.end == len(said)]
            np.maximum.at(likeness, places[whole.entry], np.exp(-whole.cost.clip(0) / (ear.costs.reward * len(said))))
        for at in np.flatnonzero(likeness > _AUDIBLE).tolist():
            likeness[at] *= not english().repeats([self.words[at]], words)
        return np.where(likeness > _AUDIBLE, likeness, 0)

    @cached_property
    def _table(self) -> Floats:
        return table_rows(self._replacements, "table")

    @cached_property
    def _meanings(self) -> Floats:
        return english().meanings(self.words)

    @cached_property
    def _lexicon(self) -> tuple[Lexicon, NDArray[np.intp]]:
        """Words that the dictionary lacks would each cost a guess at their sound."""
        known = [word for word in self.words if word in english().pronouncer.dictionary]
        lexicon, places = self._ear.lexicon(known, np.zeros(len(known)))
        return lexicon, np.array([self.numbers[word] for word in known])[places]
