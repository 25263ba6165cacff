"""Training lines for the judge, made by running the sound-alike search backwards over ordinary sentences."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from rimshot.language.lists import first_names
from rimshot.language.ngrams import NAME
from rimshot.language.sound_matcher import SoundMatcher
from rimshot.language.words import spoken_words
from rimshot.training.recipes.knock.sense import LabelledLine
from rimshot.training.sampling import at_most

_PER_OPENING = 8
_SURNAMES = 15_000
# Honest answers at a door are fragments, as jokes often are.
_ANSWERS = [
    *("{name} {surname}", "{name} {surname}", "{name} {surname} {caller}", "{name} {surname} from {place}"),
    *("{name} from {place}", "{name} {caller}", "{name} {surname} {errand}", "it's {name} from {place}"),
    *("it's {name} {caller}", "it's me {name}", "it's {name} {errand}", "this is {name} from {place}"),
    *("i'm {name} {caller}", "{caller} {name}", "{name} delivery for {surname}", "{name} for {place}"),
]
_CALLERS = [
    *(f"your {who}" for who in ("neighbor", "cousin", "landlord", "niece", "uncle", "new tenant", "driver", "friend")),
    *(f"the {who}" for who in ("plumber", "electrician", "babysitter", "gardener", "cleaner", "piano teacher")),
]
_PLACES = [
    *("next door", "upstairs", "work", "school", "across the road", "number twelve", "your class", "down the hall"),
    *(f"the {place}" for place in ("office", "bank", "garage", "library", "gas company", "bakery", "club", "clinic")),
]
_COMMON_SURNAMES = """
    smith jones brown miller davis wilson moore clark lewis walker hall young king wright hill green baker adams
    nelson carter turner phillips campbell evans morris murphy cook rogers reed ward lopez nguyen patel khan lee
""".split()  # noqa: SIM905


@dataclass(frozen=True, slots=True)
class SyntheticJoke:
    """`line` is the sentence `heard` with `name` in place of words that sound like it."""

    name: str
    line: tuple[str, ...]
    heard: tuple[str, ...]


class LineGenerator:
    """Makes last lines from ordinary sentences: jokes, literal uses of a name, misreadings and nonsense."""

    def __init__(self, sentences: Sequence[str], matcher: SoundMatcher, random: Random) -> None:
        english = matcher.english
        self._matcher = matcher
        self._random = random
        spoken = (tuple(spoken_words(text)) for text in sentences)
        self.sentences = [words for words in spoken if 2 <= len(words) <= 12]
        random.shuffle(self.sentences)

        people = [name.lower() for name in first_names()]
        things = [
            word
            for word, number in english.numbers.items()
            if english.is_content_word(word)
            and (english.is_proper[number] or any(sense.part_of_speech == "n" for sense in english.senses(word)))
        ]
        surnames = at_most(_SURNAMES, [word for word in english.pronouncer.dictionary if word.isalpha()], random)
        self._surnames = _COMMON_SURNAMES * 100 + surnames[: 100 * len(_COMMON_SURNAMES)]
        self._names = people + things + surnames
        # What it costs to take each as a joke's name: first names are likeliest, and rare words least likely.
        self._priors = np.concatenate(
            [np.zeros(len(people)), np.linspace(1.5, 4.5, len(things)), [4.5] * len(surnames)]
        )
        self._lexicon, self._places = matcher.lexicon(self._names, self._priors)

        self._readings: dict[str, list[tuple[str, ...]]] = {}
        self._about_people = [words for words in self.sentences if NAME in english.numbered(words)]
        self._opening_with: dict[str, list[tuple[str, ...]]] = {}
        self._holding: dict[str, list[tuple[str, ...]]] = {}
        for words in self.sentences:
            self._opening_with.setdefault(words[0], []).append(words)
            for word in words:
                self._holding.setdefault(word, []).append(words)

    def labelled_lines(self, count: int) -> list[LabelledLine]:
        """Return `count` jokes, each beside a literal line and, mostly, as heard beside a senseless line."""
        lines = []
        for number, joke in enumerate(self._jokes(count)):
            lines.append(LabelledLine(" ".join(joke.line), joke.name, True))
            lines.append(LabelledLine(" ".join(self.literal(joke.name)), joke.name, False))
            if number % 5:
                senseless = self._nonsense(joke.heard) if number % 3 == 0 else self._misheard(joke)
                lines.append(LabelledLine(" ".join(joke.heard), "", True))
                lines.append(LabelledLine(" ".join(senseless), "", False))
        return lines

    def _jokes(self, count: int) -> list[SyntheticJoke]:
        jokes: list[SyntheticJoke] = []
        uses = Counter[tuple[str, ...]]()
        for words in self.sentences:
            if len(jokes) == count:
                break
            # Folk jokes often begin in mid-sentence, and a few have the name further in.
            words = words[self._random.choice([0, 0, 0, 0, 1, 2]) :]
            start = self._random.randrange(len(words)) if words and self._random.random() < 0.1 else 0
            opening = words[start : start + 2]
            uses[opening] += 1
            if len(words) > 1 and uses[opening] <= _PER_OPENING:
                joke = self._joke(words, start)
                if joke is not None:
                    jokes.append(joke)
        return jokes

    def _joke(self, words: tuple[str, ...], start: int) -> SyntheticJoke | None:
        """Put a name in place of up to three words from `start` that sound like it."""
        matcher = self._matcher
        opening = words[start : start + 3]
        if NAME in matcher.english.numbered(opening):
            return None
        word_counts = {len(matcher.say(opening[:count])): count for count in range(1, len(opening) + 1)}
        matches = self._lexicon.search(matcher.say(opening), matcher.costs.reversed(), beam=120)
        matches = matches[np.isin(matches.end, list(word_counts)) & (matches.cost < 1.1 * matches.end)]
        lemmas = {matcher.english.lemma(word) for word in opening}
        options = []
        weights = []
        for place, end, cost in zip(self._places[matches.entry], matches.end, matches.cost, strict=True):
            name = self._names[place]
            leaves_words = word_counts[end] < len(words)
            if leaves_words and matcher.english.lemma(name) not in lemmas:
                options.append((name, word_counts[end]))
                weights.append(math.exp(0.9 * end - 0.8 * cost - self._priors[place]))
        if not options:
            return None
        [(name, count)] = self._random.choices(options, weights)
        return SyntheticJoke(name, (*words[:start], name, *words[start + count :]), words)

    def literal(self, name: str) -> tuple[str, ...]:
        """Return a sentence that uses the name as the word that it is, or as a person's name."""
        choose = self._random.choice
        draw = self._random.random()
        if draw > 0.8:
            slots = {
                "name": name,
                "surname": choose(self._surnames),
                "caller": choose(_CALLERS),
                "place": choose(_PLACES),
            }
            return tuple(choose(_ANSWERS).format(errand=" ".join(choose(self._opening_with["i"])), **slots).split())
        if draw < 0.38 and name in self._opening_with:
            return choose(self._opening_with[name])
        if draw < 0.38 and name in self._holding:
            words = choose(self._holding[name])
            at = words.index(name)
            return words[1:] if at == 1 and words[0] in ("the", "a", "this", "my") else words
        words = choose(self._about_people)
        at = self._matcher.english.numbered(words).index(NAME)
        return (*words[:at], name, *words[at + 1 :])

    def _misheard(self, joke: SyntheticJoke) -> tuple[str, ...]:
        """Return a joke's line with its name heard as other likely words than were meant, as the checker might."""
        english = self._matcher.english
        at = joke.line.index(joke.name)
        if joke.name not in self._readings:
            phrases = self._matcher.phrases(self._matcher.say([joke.name]), most=8)
            self._readings[joke.name] = [tuple(english.words[number] for number in p.words) for p in phrases]
        lines = [(*joke.line[:at], *words, *joke.line[at + 1 :]) for words in self._readings[joke.name]]
        return self._random.choice([line for line in lines if line != joke.heard] or [joke.line])

    def _nonsense(self, words: Sequence[str]) -> tuple[str, ...]:
        """Return a sentence spoilt: shuffled, spliced, or with words that do not belong."""
        random = self._random
        spoilt = list(words)
        draw = random.random()
        other = random.choice(self.sentences)
        if draw < 0.2:
            spoilt = [*other[1:3], *spoilt]
            random.shuffle(spoilt)
        elif draw < 0.35:
            spoilt = [
                random.choice(random.choice(self.sentences)) if random.random() < 0.4 else random.choice(self._names)
                for _ in spoilt
            ]
        else:
            spoilt[: random.randint(1, min(2, len(spoilt) - 1))] = random.choices(other, k=random.randint(1, 2))
        return tuple(spoilt)
