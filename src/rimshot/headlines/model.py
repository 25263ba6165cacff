"""A loaded `rewrite` model: a reader that chooses and proposes, and a rater that grades."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rimshot.headlines.edits import Edit
from rimshot.headlines.slots import KINDS, Slot, blanked, marked, slots_of
from rimshot.language.search import Lexicon
from rimshot.language.sound_matcher import SoundMatcher
from rimshot.language.word_filter import WordFilter
from rimshot.language.words import spoken_words
from rimshot.models.backends import EncoderOnDemand
from rimshot.models.base import Base
from rimshot.models.folder import Model
from rimshot.models.packing import table_rows, unpack_words

Floats = NDArray[np.float32]

BEST_GRADE = 3.0
FEATURES = ("fits the blank", "sounds alike", "plays on another word")
FITS, SOUNDS_ALIKE, PLAYS_ON = range(len(FEATURES))

# A word of these kinds multiplies the odds that a headline is tragic.
_GRIM = ("death", "violence", "self_harm")
_ODDS_OF_A_GRIM_WORD = 3.0
_LEAST_AUDIBLE = 0.35
_SHORTEST_SOUND = 3
_LONGEST_SOUND = 12
# Closeness in meaning counts from the first of these, for at most the second.
_LEAST_CLOSENESS = 0.35
_CLOSENESS_RANGE = 0.35


@dataclass(frozen=True, slots=True)
class HeadlineAnalysis:
    """The log chance that a person would replace each slot, the chance of a tragedy, and its likeliest `kind`."""

    slots: list[Slot]
    log_chances: Floats
    tragedy: float
    kind: str


@dataclass(frozen=True, slots=True)
class Proposals:
    """For each of the model's words: its `FEATURES` in a slot, and which of the headline's `others` is closest."""

    features: Floats
    others: list[str]
    closest_other: NDArray[np.intp]


def _log_softmax(logits: Floats) -> Floats:
    logs: Floats = logits - np.logaddexp.reduce(logits, initial=-np.inf)
    return logs


class EditGrader(EncoderOnDemand):
    """The rater of a `rewrite` model. It is all that `rate` needs, and uses no language tables."""

    def __init__(self, model: Model) -> None:
        super().__init__(Base.of(model.card), model.parts["adapter"])
        self._head = model.parts["head"]

    def grade(self, edit: Edit) -> float:
        score = self.encoder.scored(self.encoder.tokenize(*marked(edit)), self._head)
        return round(min(max(score, 0.0), BEST_GRADE), 3)


class RewriteModel:
    """A loaded `rewrite` model, which analyses a headline, proposes words for a slot and grades an edit.

    Threads may share it.

    Attributes:
        words: The replacements that it knows, and `numbers` the place of each.
        weights: What each of the `FEATURES` adds to a word's log chance.
        decline_above: The chance of a tragedy above which a headline is declined.
        overuse: A penalty for each word, without which some would turn up in every other headline.
        mean_grades: Each word's mean grade, whatever the headline, less that of all words.
    """

    def __init__(self, model: Model, grader: EditGrader, matcher: SoundMatcher) -> None:
        self.name = str(model.card["name"])
        self.english = matcher.english
        self.grade = grader.grade
        self.words = unpack_words(model.parts["replacements"]["words"])
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self.weights = np.array(model.card["weights"]["proposal"], np.float32).reshape(len(FEATURES))
        self.decline_above = float(model.card["thresholds"]["tragedy"])
        # These are the arrays' names in a folder of format 1.
        self.overuse: Floats = model.parts["tastes"]["habits"]
        self.mean_grades: Floats = model.parts["tastes"]["charms"]
        self._matcher = matcher
        self._filter = WordFilter(self.english)
        self._reader = EncoderOnDemand(Base.of(model.card), model.parts["reader_adapter"])
        self._reader_head = model.parts["reader_head"]
        self._replacements = model.parts["replacements"]

    def analyse(self, headline: str) -> HeadlineAnalysis:
        encoder = self._reader.encoder
        slots = slots_of(headline)
        tokens, firsts = encoder.tokenize.by_character(headline, [slot.start for slot in slots])
        # Each token's outputs are a logit of being replaced, and then one for each of `KINDS`.
        outputs = encoder.tagged(tokens, self._reader_head)
        kind_chances = np.exp(_log_softmax(outputs[:, 1:].mean(0)))
        harmless = kind_chances[0]
        tragic = kind_chances[1:]
        odds = float(tragic.sum() / (harmless + 1e-9))
        if any(self._filter.objection([word]) in _GRIM for word in spoken_words(headline)):
            odds *= _ODDS_OF_A_GRIM_WORD
        return HeadlineAnalysis(
            slots=slots[: len(firsts)],
            log_chances=_log_softmax(outputs[firsts, 0]),
            tragedy=odds / (1 + odds),
            kind=KINDS[1 + int(tragic.argmax())],
        )

    def proposals(self, slot: Slot) -> Proposals:
        rest = spoken_words(f"{slot.before} {slot.after}")
        # The empty word is close to nothing, and stands in where the headline has no other.
        others = ["", *filter(self.english.is_content_word, rest)]
        closeness = self.english.meanings(others) @ self._meanings.T
        plays_on = (closeness.max(0) - _LEAST_CLOSENESS).clip(0, _CLOSENESS_RANGE)
        features = np.column_stack([self._fits(slot), self._sound_likeness(spoken_words(slot.text)), plays_on])
        return Proposals(features, others, closeness.argmax(0))

    def _fits(self, slot: Slot) -> Floats:
        """Return each word's log chance of filling the blank."""
        encoder = self._reader.encoder
        tokens = encoder.tokenize(*blanked(slot, encoder.tokenize.mask))
        state = encoder.states(tokens)[tokens.ids.index(encoder.tokenize.mask_id)]
        query = self._reader_head["query.weight"] @ state + self._reader_head["query.bias"]
        return _log_softmax(self._table @ query + self._replacements["bias"])

    def _sound_likeness(self, replaced: list[str]) -> Floats:
        """Return how much each word sounds like the replaced ones: 0 if nobody would hear it, or it is their form."""
        likeness = np.zeros(len(self.words), np.float32)
        said = self._matcher.say(replaced)
        if not _SHORTEST_SOUND <= len(said) <= _LONGEST_SOUND:
            return likeness
        costs = self._matcher.costs
        lexicon, numbers = self._lexicon
        matches = lexicon.search(said, costs, beam=400)
        whole = matches[matches.end == len(said)]
        np.maximum.at(likeness, numbers[whole.entry], np.exp(-whole.cost.clip(0) / (costs.reward * len(said))))
        likeness[likeness <= _LEAST_AUDIBLE] = 0
        for at in np.flatnonzero(likeness).tolist():
            if self.english.repeats([self.words[at]], replaced):
                likeness[at] = 0
        return likeness

    @cached_property
    def _table(self) -> Floats:
        return table_rows(self._replacements, "table")

    @cached_property
    def _meanings(self) -> Floats:
        return self.english.meanings(self.words)

    @cached_property
    def _lexicon(self) -> tuple[Lexicon, NDArray[np.intp]]:
        """The sounds of the words, and each entry's number. Guessing those that the dictionary lacks is too slow."""
        known = [word for word in self.words if word in self.english.pronouncer.dictionary]
        lexicon, places = self._matcher.lexicon(known, np.zeros(len(known)))
        return lexicon, np.array([self.numbers[word] for word in known], np.intp)[places]
