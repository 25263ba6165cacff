"""`rewrite`: funny variants of a headline."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np

from rimshot.commands import COMMANDS
from rimshot.errors import RimshotError, checked_count
from rimshot.headlines.baselines import random_choices, translated_choices
from rimshot.headlines.choosing import Choice, choose
from rimshot.headlines.fitting import written
from rimshot.headlines.manners import touches_a_group
from rimshot.headlines.networks import EditGrader, Floats, Networks, Reading
from rimshot.headlines.seq2seq.network import Translator
from rimshot.headlines.slots import KINDS, LONGEST_HEADLINE, Slot, is_replaceable
from rimshot.inputs import column_of, each_text, fault_in
from rimshot.language.english import english
from rimshot.language.foreign import is_english
from rimshot.language.topics import topic_closeness
from rimshot.language.words import spoken_words
from rimshot.models.in_use import ModelChoice, Models
from rimshot.tables.table import text_of
from rimshot.wordplay.ears import load_ear

Method = Literal["learned", "random"]

MOST_REWRITES = 50

_TOPIC_WEIGHT = 9.0
_TRAGIC = {kind: f"it seems to be about {kind}" for kind in KINDS}


@dataclass(frozen=True, slots=True)
class Rewrite:
    """`funniness` is the grade from 0 to 3 that `rate` gives. `play` names a sound-alike or a play on another word."""

    text: str
    replaced: str
    replacement: str
    funniness: float
    play: str | None = None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Rewriting:
    """A headline's rewrites, best first. Without any, `declined` or `error` says why."""

    original: str
    rewrites: tuple[Rewrite, ...]
    declined: str | None = None
    error: str | None = None

    @property
    def is_tragic(self) -> bool:
        """Whether it was declined for its subject, which `allow_tragic` overrides."""
        return self.declined in _TRAGIC.values()


@dataclass(frozen=True, slots=True)
class Rewriter:
    """A model with one caller's wishes."""

    networks: Networks
    translator: Translator | None = None
    method: Method = "learned"
    n: int = 5
    seed: int = 0
    replace: str | None = None
    keep: Sequence[str] = ()
    steering: Floats | None = None
    allow_tragic: bool = False

    def __call__(self, headline: str) -> Rewriting:
        if error := fault_in(headline, LONGEST_HEADLINE):
            return Rewriting(headline, (), error=error)
        if not is_english(words := spoken_words(headline), english()):
            return Rewriting(headline, (), "it is not readable as English")
        reading = self.networks.read(headline)
        if reading.tragedy > self.networks.decline_above and not self.allow_tragic:
            return Rewriting(headline, (), _TRAGIC[reading.kind])
        if len(words) < 2:
            return Rewriting(headline, (), "one word leaves nothing to play against")
        if self.replace is not None and not _named_slots(self.replace, reading.slots):
            return Rewriting(headline, (), error=f'"{self.replace[:60]}" is not a word of the headline')
        slots = self._open_slots(headline, reading)
        rewrites: dict[str, Rewrite] = {}
        for found in map(self._rewrite, self._choices(slots) if slots else ()):
            rewrites[found.text] = found
            if len(rewrites) == self.n:
                break
        if not rewrites:
            if any(map(touches_a_group, reading.slots)):
                return Rewriting(headline, (), "it names a group of people, or something sexual, and no edit is safe")
            cause = "found no fitting replacement" if slots else "every word is kept, or is a number or a grammar word"
            return Rewriting(headline, (), cause)
        return Rewriting(headline, tuple(rewrites.values()))

    def _open_slots(self, headline: str, reading: Reading) -> list[tuple[Slot, float]]:
        if self.replace is not None:
            slots = [(slot, 0.0) for slot in _named_slots(self.replace, reading.slots)]
        else:
            ranked = sorted(zip(reading.slots, reading.log_chances.tolist(), strict=True), key=lambda pair: -pair[1])
            slots = [pair for pair in ranked if is_replaceable(pair[0].text.lower())]
        kept = [slot for phrase in self.keep for slot in _kept_slots(phrase, headline)]
        return [
            (slot, log_chance)
            for slot, log_chance in slots
            if not touches_a_group(slot) and not any(slot.start < k.end and k.start < slot.end for k in kept)
        ]

    def _choices(self, slots: list[tuple[Slot, float]]) -> Iterable[Choice]:
        if self.translator is not None:
            return translated_choices(self.translator, [slot for slot, _ in slots], self.n, self.seed)
        if self.method == "random":
            return random_choices(self.networks, [slot for slot, _ in slots], self.n, self.seed)
        # Whoever names the word wants the best for it, not what would vary a batch.
        leaning = self.networks.habits * -(self.replace is None)
        if self.steering is not None:
            leaning += _TOPIC_WEIGHT * self.steering
        return choose(self.networks, slots, self.n, seed=self.seed, leaning=leaning)

    def _rewrite(self, choice: Choice) -> Rewrite:
        replacement, text = written(choice.slot, choice.words)
        grade = self.networks.grade(choice.slot.filled(choice.words)) if choice.grade is None else choice.grade
        return Rewrite(text, choice.slot.text, replacement, grade, choice.play)


def _found(phrase: str, headline: str, ending: str = "") -> list[Slot]:
    """Return where a phrase stands, whatever its case, without any possessive or punctuation at its ends."""
    words = re.sub(r"^\W+|(?:['’]s)?\W*$", "", phrase).split()
    pattern = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in words)
    matches = re.finditer(rf"(?<!\w){pattern}{ending}(?!\w)", headline, re.IGNORECASE) if words else ()
    return [Slot(headline, *match.span()) for match in matches]


def _kept_slots(phrase: str, headline: str) -> list[Slot]:
    """Return where a phrase stands, also in the plural. If it stands nowhere whole, it is a list of words."""
    plural = "(?:e?s)?"
    words = re.findall(r"\w+(?:['’]\w+)*", phrase)
    return _found(phrase, headline, plural) or [slot for word in words for slot in _found(word, headline, plural)]


def _named_slots(phrase: str, words: Sequence[Slot]) -> list[Slot]:
    """Return where a phrase is whole words. An abbreviation takes its last stop along."""
    starts, ends = {word.start for word in words}, {word.end - word.text.endswith("."): word.end for word in words}
    found = _found(phrase, words[0].headline) if words else []
    return [
        Slot(slot.headline, slot.start, ends[slot.end]) for slot in found if slot.start in starts and slot.end in ends
    ]


def load_rewriter(
    n: int = 5,
    *,
    seed: int = 0,
    replace: str | None = None,
    keep: str | Iterable[str] = (),
    topic: str | None = None,
    method: Method = "learned",
    allow_tragic: bool = False,
    model: ModelChoice = None,
) -> Rewriter:
    if method not in ("learned", "random"):
        raise RimshotError(f"The method is learned or random, not {method}.")
    models = Models.of(model, COMMANDS["rewrite"].models)
    translator = models.load(Translator, "seq2seq") if "seq2seq" in models.chosen else None
    if topic is not None and (translator or method == "random"):
        raise RimshotError("Only the default method can steer toward a topic. Leave out one of the two.")
    if translator and method == "random":
        raise RimshotError("A seq2seq model is a method of its own. Leave out the method or the model.")
    networks = models.load(Networks, "rewrite", models.load(EditGrader, "rewrite"), load_ear(models))
    steering = None
    if topic is not None:
        numbers = np.array([english().numbers.get(word, 0) for word in networks.words])
        steering = topic_closeness(topic, english())[numbers]
    kept = [phrase for given in column_of(keep, "keep") for phrase in re.split("[,;]", text_of(given))]
    n = checked_count(n, MOST_REWRITES)
    return Rewriter(networks, translator, method, n, seed, replace, kept, steering, allow_tragic)


@overload
def rewrite(headline: str, n: int = 5, **options: Any) -> Rewriting: ...


@overload
def rewrite(headline: Iterable[str | None], n: int = 5, **options: Any) -> list[Rewriting]: ...


def rewrite(  # type: ignore[misc]
    headline: str | Iterable[str | None],
    n: int = 5,
    *,
    seed: int = 0,
    replace: str | None = None,
    keep: str | Iterable[str] = (),
    topic: str | None = None,
    method: Method = "learned",
    allow_tragic: bool = False,
    model: ModelChoice = None,
) -> Rewriting | list[Rewriting]:
    """Return up to `n` funny rewrites of a headline, or of each of several. Another `seed` gives others.

    `replace` fixes the words to replace, `keep` protects some, and `topic` steers the replacements. Headlines about
    death, violence, abuse or disaster are declined unless `allow_tragic`. `model` is a `rewrite` or `seq2seq` folder.

    >>> {found.replaced for found in rewrite("Mayor hires a lawyer", replace="lawyer").rewrites}
    {'lawyer'}
    >>> rewrite("Earthquake leaves thousands homeless").declined
    'it seems to be about disaster'
    """
    options = {"replace": replace, "keep": keep, "topic": topic, "method": method, "allow_tragic": allow_tragic}
    return each_text(load_rewriter(n, seed=seed, model=model, **options), headline)  # type: ignore[arg-type]
