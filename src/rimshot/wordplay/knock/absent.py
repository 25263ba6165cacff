"""Wordplay where the name is not in the last line: a sound-alike in its place (type 2), or a reply (type 3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from rimshot.language.ear import Ear
from rimshot.language.lists import lines_of
from rimshot.language.phones import from_arpabet
from rimshot.language.search import Lexicon
from rimshot.language.taste import is_obscene

_LONGEST_STAND_IN = 4
_LEFT_OVER_COST = 0.5
_REPLIES = 12


@dataclass(frozen=True, slots=True)
class Lead:
    """Words that `said`, the name or the name with "who", may be heard as, with the evidence for it."""

    said: tuple[str, ...]
    words: tuple[str, ...]
    features: tuple[float, ...]


def stand_ins(name: Sequence[str], line: Sequence[str], ear: Ear) -> list[Lead]:
    """Return the stretches of the line whose beginning sounds most like the name, best first."""
    said, sounds = ear.say(name), [ear.sounds(word) for word in line]
    stretches, entries = [], []
    for start in range(len(line)):
        heads = [""]
        for stop in range(start + 1, min(start + _LONGEST_STAND_IN, len(line)) + 1):
            # The name may end inside the last word: "Beef", "before".
            for sound in sounds[stop - 1]:
                for length in range(1, len(sound) + 1):
                    stretches += [(start, stop, len(sound) - length)] * len(heads)
                    entries += [head + sound[:length] for head in heads]
            heads = [head + sound for head in heads[:2] for sound in sounds[stop - 1]]
    matches = Lexicon(entries).search(said, ear.costs)
    matches = matches[matches.end == len(said)]
    leads: dict[tuple[str, ...], Lead] = {}
    left_over = np.array([stretches[entry][2] for entry in matches.entry])
    for at in np.argsort(matches.cost + _LEFT_OVER_COST * left_over, kind="stable"):
        (start, stop, spare), cost = stretches[matches.entry[at]], float(matches.cost[at])
        words = tuple(line[start:stop])
        features = (cost, len(said), ear.similarity(cost, said), start == 0, min(spare, 3))
        leads.setdefault(words, Lead(tuple(name), words, features))
    return list(leads.values())[:_REPLIES]


@cache
def _exclamations() -> tuple[list[list[str]], Lexicon]:
    rows = [line.split("\t") for line in lines_of("exclamations.tsv")[1:]]
    return rows, Lexicon([from_arpabet(sound) for _, sound, _ in rows])


def replies(name: Sequence[str], line: Sequence[str], ear: Ear) -> list[Lead]:
    """Return what the line might be answering: ways to hear the name, with or without "who"."""
    english, asked = ear.english, (*name, "who")
    said, alone = ear.say(asked), len(ear.say(name))
    content = [word for word in line if english.is_content_word(word)]
    lemmas, meanings = {*map(english.lemma, content)}, english.meanings(content)

    def lead(end: int, words: tuple[str, ...], about: Sequence[str], cost: float, is_exclamation: bool) -> Lead:
        about = [word for word in about if english.is_content_word(word)]
        related = float((english.meanings(about) @ meanings.T).max(initial=0))
        related = 1.0 if lemmas & {*map(english.lemma, about)} else related
        similarity = ear.similarity(cost, said[:end])
        features = (similarity, related, similarity * related, end > alone, is_exclamation, len(words))
        return Lead(asked if end > alone else tuple(name), words, features)

    rows, lexicon = _exclamations()
    matches = lexicon.search(said, ear.costs)
    leads = [
        lead(end, (rows[entry][0],), rows[entry][2].split(), cost, True)
        for entry, end, cost in zip(matches.entry.tolist(), matches.end.tolist(), matches.cost.tolist(), strict=True)
        if end in (alone, len(said))
    ]
    for phrase in ear.phrases(said, ends=[alone], most=_REPLIES):
        words = tuple(english.words[number] for number in phrase.words)
        if (
            "who" not in words
            and not any(map(is_obscene, words))
            and not (phrase.end == alone and english.repeats(words, name))
        ):
            leads.append(lead(phrase.end, words, words, phrase.cost, False))
    return leads
