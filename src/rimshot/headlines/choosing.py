"""The default method: choose slots, shortlist replacements that fit them, grade those, and keep a varied few."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from rimshot.headlines.fitting import SlotGrammar
from rimshot.headlines.model import FITS, PLAYS_ON, SOUNDS_ALIKE, Floats, Proposals, RewriteModel
from rimshot.headlines.policy import EditPolicy
from rimshot.headlines.slots import Slot, is_replaceable
from rimshot.language.english import English
from rimshot.language.words import spoken_words

_GRADED = 30
_SLOTS = 3
_CONSIDERED = 600
_PROPOSALS_FOR_GRAMMAR = 30

# The terms of a choice's merit, all in nats of the proposer's log chance.
_SLOT_WEIGHT = 1.9
_FUNNINESS_WEIGHT = 5.5
_MEAN_GRADE_WEIGHT = 1.5
# Part of what a word earns in any headline does not count, so that the joke is about this one.
_MEAN_GRADE_DISCOUNT = 1.0
_PUN_BONUS = 2.0
_SAME_SLOT_COST = 0.35
_LIKENESS_COST = 1.2
_NOISE = 0.25
# A user who gives a seed wants other rewrites.
_SEEDED_NOISE = 1.0

# Thresholds of closeness in meaning or in sound.
_SYNONYM = 0.72
_UNRELATED = 0.3
_PUN = 0.55
_PLAY = 0.25


@dataclass(frozen=True, slots=True)
class Choice:
    """Lower-case words for a slot.

    Attributes:
        play: How they play on the headline, where they do.
        merit: What choices are ranked by.
        generic_merit: What the word would earn in any headline, which is taken off once the choice has a grade.
        grade: The rater's grade, if it has been asked.
    """

    slot: Slot
    words: str
    play: str | None = None
    merit: float = 0.0
    generic_merit: float = 0.0
    grade: float | None = None


def seeded(seed: int, text: str) -> np.random.Generator:
    """Return randomness that depends on the text, but not on its letter case or on any other in the batch."""
    return np.random.default_rng([seed % 2**32, zlib.crc32(text.lower().encode(errors="replace"))])


def grammar_of(slot: Slot, proposals: Proposals, model: RewriteModel) -> SlotGrammar:
    fits = proposals.features[:, FITS]
    likeliest = np.argpartition(-fits, _PROPOSALS_FOR_GRAMMAR)[:_PROPOSALS_FOR_GRAMMAR].tolist()
    chances = [(model.words[at], float(np.exp(fits[at]))) for at in likeliest]
    return SlotGrammar(slot, chances, model.numbers, model.english)


def choose(
    model: RewriteModel, slots: Sequence[tuple[Slot, float]], n: int, *, seed: int, bonuses: Floats
) -> list[Choice]:
    """Return up to `n` choices, best first.

    `slots` come with their log chances, likeliest first. `bonuses` add to the merit of each of the model's words.
    """
    count = max(_GRADED, 2 * n)
    most_per_slot = count * 3 // 4
    shortlist: list[Choice] = []
    for number, (slot, log_chance) in enumerate(slots):
        if number >= _SLOTS and len(shortlist) >= count:
            break
        shortlist += islice(_candidates(model, slot, log_chance, seed, bonuses), most_per_slot)
    shortlist.sort(key=lambda choice: -choice.merit)
    graded = []
    for choice in shortlist[:count]:
        grade = model.grade(choice.slot.filled(choice.words))
        merit = choice.merit - choice.generic_merit + _FUNNINESS_WEIGHT * grade
        graded.append(replace(choice, merit=merit, grade=grade))
    return _varied(graded, n, model.english)


def _candidates(model: RewriteModel, slot: Slot, log_chance: float, seed: int, bonuses: Floats) -> Iterator[Choice]:
    """Yield the words that may stand in a slot, each in the form that it needs, best first."""
    english = model.english
    proposals = model.proposals(slot)
    grammar = grammar_of(slot, proposals, model)
    policy = EditPolicy(slot, grammar.tag, english, is_name=grammar.is_name)

    is_pun = proposals.features[:, SOUNDS_ALIKE] > _PUN
    noise = seeded(seed, f"{slot.start} {slot.headline}").gumbel(size=len(model.words))
    noise *= _SEEDED_NOISE if seed else _NOISE
    merits = proposals.features @ model.weights + np.where(is_pun, _PUN_BONUS, 0.0)
    merits += _SLOT_WEIGHT * log_chance + noise
    merits += _MEAN_GRADE_WEIGHT * model.mean_grades + bonuses

    used_lemmas = {english.lemma(word) for word in spoken_words(slot.headline)}
    old_meaning = english.meanings(spoken_words(slot.text)[-1:]).sum(0)
    for at in np.argsort(-merits)[:_CONSIDERED].tolist():
        word = model.words[at]
        if english.lemma(word) in used_lemmas or not is_replaceable(word) or word not in english.pronouncer.dictionary:
            continue
        if not policy.allows([word]) or float(english.meanings([word])[0] @ old_meaning) > _SYNONYM:
            continue
        form = grammar.form_of(word)
        if form and (form == word or policy.allows([form])):
            used_lemmas.add(english.lemma(word))
            generic_merit = (_MEAN_GRADE_WEIGHT + _MEAN_GRADE_DISCOUNT) * float(model.mean_grades[at])
            yield Choice(slot, form, _play(slot, proposals, at), float(merits[at]), generic_merit)


def _play(slot: Slot, proposals: Proposals, at: int) -> str | None:
    if proposals.features[at, SOUNDS_ALIKE] > _PUN:
        return f'sounds like "{slot.text}"'
    if proposals.features[at, PLAYS_ON] > _PLAY:
        return f'plays on "{proposals.others[proposals.closest_other[at]]}"'
    return None


def _varied(graded: list[Choice], n: int, english: English) -> list[Choice]:
    """Take the best in turn, each time marking down the slots and meanings that are taken."""
    meanings = english.meanings([choice.words for choice in graded])
    lemmas = [english.lemma(choice.words) for choice in graded]
    uses_of_slot = Counter[Slot]()
    likeness_to_kept = np.zeros(len(graded))

    def merit_now(at: int) -> float:
        choice = graded[at]
        return float(choice.merit - _SAME_SLOT_COST * uses_of_slot[choice.slot] - _LIKENESS_COST * likeness_to_kept[at])

    kept: list[Choice] = []
    remaining = list(range(len(graded)))
    while remaining and len(kept) < n:
        best = max(remaining, key=merit_now)
        kept.append(graded[best])
        uses_of_slot[graded[best].slot] += 1
        likeness_to_kept = np.maximum(likeness_to_kept, meanings @ meanings[best] - _UNRELATED)
        remaining = [at for at in remaining if lemmas[at] != lemmas[best]]
    return kept
