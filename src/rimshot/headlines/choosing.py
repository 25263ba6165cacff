"""The default method: choose slots, shortlist replacements that fit them, grade those, and keep a varied few."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from rimshot.headlines.fitting import Fit
from rimshot.headlines.manners import Manners
from rimshot.headlines.networks import Floats, Networks, Proposals
from rimshot.headlines.slots import Slot, is_replaceable
from rimshot.language.english import english
from rimshot.language.words import spoken_words

_GRADED = 30
_SLOTS = 3
_CONSIDERED = 600
_FORM_WITNESSES = 30
# All in nats of the proposer's log chance.
_SLOT_WEIGHT = 1.9
_FUNNINESS_WEIGHT = 5.5
_CHARM_WEIGHT = 1.5
# Part of what a word earns in any headline does not count, so that the joke is about this one.
_CHARM_DISCOUNT = 1.0
_PUN_BONUS = 2.0
_SAME_SLOT_COST = 0.35
_LIKENESS_COST = 1.2
# Whoever gives a seed wants other rewrites.
_NOISE, _SEEDED_NOISE = 0.25, 1.0

_SYNONYM = 0.72
_PUN = 0.55
_PLAY = 0.25


@dataclass(frozen=True, slots=True)
class Choice:
    """Lower-case words for a slot. `play` says how they play on the headline, where they do.

    `promise` is taken off its merit once it has a `grade`.
    """

    slot: Slot
    words: str
    play: str | None = None
    merit: float = 0.0
    promise: float = 0.0
    grade: float | None = None


def seeded(seed: int, text: str) -> np.random.Generator:
    """Return randomness that depends on the text, but not on its letter case or on any other in the batch."""
    return np.random.default_rng([seed % 2**32, zlib.crc32(text.lower().encode(errors="replace"))])


def fit_of(slot: Slot, proposals: Proposals, networks: Networks) -> Fit:
    fits = proposals.features[:, 0]
    likeliest = np.argpartition(-fits, _FORM_WITNESSES)[:_FORM_WITNESSES].tolist()
    return Fit(slot, ((networks.words[at], float(np.exp(fits[at]))) for at in likeliest), networks.numbers)


def choose(
    networks: Networks, slots: Sequence[tuple[Slot, float]], n: int, *, seed: int, leaning: Floats
) -> list[Choice]:
    """`slots` come with their log chances, likeliest first. `leaning` adds to each word's merit."""
    count, shortlist = max(_GRADED, 2 * n), list[Choice]()
    for number, (slot, log_chance) in enumerate(slots):
        if number >= _SLOTS and len(shortlist) >= count:
            break
        shortlist += islice(_candidates(networks, slot, _SLOT_WEIGHT * log_chance, seed, leaning), count * 3 // 4)
    shortlist.sort(key=lambda choice: -choice.merit)
    graded = []
    for choice in shortlist[:count]:
        grade = networks.grade(choice.slot.filled(choice.words))
        graded.append(replace(choice, merit=choice.merit - choice.promise + _FUNNINESS_WEIGHT * grade, grade=grade))
    return _varied(graded, n)


def _candidates(networks: Networks, slot: Slot, start: float, seed: int, leaning: Floats) -> Iterator[Choice]:
    proposals, words = networks.proposals(slot), english()
    fit, features = fit_of(slot, proposals, networks), proposals.features
    manners = Manners(slot, fit.tag, is_name=fit.is_name)
    merits = features @ networks.weights + _PUN_BONUS * (features[:, 1] > _PUN)
    merits += start + (_SEEDED_NOISE if seed else _NOISE) * seeded(seed, f"{slot.start} {slot.headline}").gumbel(
        size=len(merits)
    )
    merits += _CHARM_WEIGHT * networks.charms + leaning
    used = {*map(words.lemma, spoken_words(slot.headline))}
    meaning = words.meanings(spoken_words(slot.text)[-1:]).sum(0)
    for at in np.argsort(-merits)[:_CONSIDERED].tolist():
        word = networks.words[at]
        if words.lemma(word) in used or not is_replaceable(word) or word not in words.pronouncer.dictionary:
            continue
        if not manners.allow([word]) or float(words.meanings([word])[0] @ meaning) > _SYNONYM:
            continue
        if (form := fit.form_of(word)) and (form == word or manners.allow([form])):
            used.add(words.lemma(word))
            play = None
            if features[at, 1] > _PUN:
                play = f'sounds like "{slot.text}"'
            elif features[at, 2] > _PLAY:
                play = f'plays on "{proposals.others[proposals.closest_other[at]]}"'
            yield Choice(
                slot, form, play, float(merits[at]), (_CHARM_WEIGHT + _CHARM_DISCOUNT) * float(networks.charms[at])
            )


def _varied(graded: list[Choice], n: int) -> list[Choice]:
    """Take the best in turn, each time marking down the slots and meanings that are taken."""
    words, kept, taken = english(), list[Choice](), Counter[Slot]()
    meanings = words.meanings([choice.words for choice in graded])
    likeness, left = np.zeros(len(graded)), dict(enumerate(graded))
    while left and len(kept) < n:
        at = max(
            left, key=lambda at: left[at].merit - _SAME_SLOT_COST * taken[left[at].slot] - _LIKENESS_COST * likeness[at]
        )
        kept.append(best := left[at])
        taken[best.slot] += 1
        likeness = np.maximum(likeness, meanings @ meanings[at] - 0.3)
        left = {at: choice for at, choice in left.items() if words.lemma(choice.words) != words.lemma(best.words)}
    return kept
