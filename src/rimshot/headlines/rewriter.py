"""`rewrite`: funny variants of a headline."""

import dataclasses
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
from rimshot.headlines.model import EditGrader, Floats, HeadlineAnalysis, RewriteModel
from rimshot.headlines.phrases import slots_to_keep, slots_to_replace
from rimshot.headlines.policy import touches_a_group
from rimshot.headlines.seq2seq.network import Translator
from rimshot.headlines.slots import KINDS, LONGEST_HEADLINE, Slot, is_replaceable
from rimshot.inputs import column_of, each_text, fault_in
from rimshot.language.foreign import is_english
from rimshot.language.topics import topic_closeness
from rimshot.language.words import spoken_words
from rimshot.models.in_use import ModelChoice, Models
from rimshot.tables.table import text_of
from rimshot.wordplay.matchers import matcher_for_puns

Method = Literal["learned", "random"]

MOST_REWRITES = 50

_TOPIC_WEIGHT = 9.0
_TRAGIC = {kind: f"it seems to be about {kind}" for kind in KINDS}


@dataclass(frozen=True, slots=True)
class Rewrite:
    """One funny variant of a headline.

    Attributes:
        text: The whole new headline.
        replaced: The words that were taken out.
        replacement: The words that were put in.
        funniness: The grade from 0 to 3 that `rate` gives.
        play: `sounds like "crime"` or `plays on "court"`, where the new word does.
    """

    text: str
    replaced: str
    replacement: str
    funniness: float
    play: str | None = None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Rewriting:
    """A headline with its rewrites.

    Attributes:
        original: The headline.
        rewrites: Its rewrites, best first.
        declined: Why there are none, such as a tragic subject or another language.
        error: Why it could not be read: it is empty or too long, or lacks the words to replace.
    """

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
    """Rewrites headlines with one caller's options, which are those of `rewrite`.

    `topic_closeness` says how close each of the model's words is to the topic.
    """

    model: RewriteModel
    translator: Translator | None = None
    method: Method = "learned"
    n: int = 5
    seed: int = 0
    replace: str | None = None
    keep: Sequence[str] = ()
    topic_closeness: Floats | None = None
    allow_tragic: bool = False

    @classmethod
    def of(cls, models: Models, **options: Any) -> "Rewriter":
        """Return a rewriter with the models in use. A user's `seq2seq` model takes over the choice of edits."""
        model = models.load(RewriteModel, "rewrite", models.load(EditGrader, "rewrite"), matcher_for_puns(models))
        translator = models.load(Translator, "seq2seq") if "seq2seq" in models.chosen else None
        return cls(model, translator, **options)

    def __call__(self, headline: str) -> Rewriting:
        if error := fault_in(headline, LONGEST_HEADLINE):
            return Rewriting(headline, (), error=error)
        words = spoken_words(headline)
        if not is_english(words, self.model.english):
            return Rewriting(headline, (), "it is not readable as English")
        analysis = self.model.analyse(headline)
        if analysis.tragedy > self.model.decline_above and not self.allow_tragic:
            return Rewriting(headline, (), _TRAGIC[analysis.kind])
        if len(words) < 2:
            return Rewriting(headline, (), "one word leaves nothing to play against")
        if self.replace is not None and not slots_to_replace(self.replace, analysis.slots):
            return Rewriting(headline, (), error=f'"{self.replace[:60]}" is not a word of the headline')
        slots = self._open_slots(headline, analysis)
        rewrites = self._rewrites(slots) if slots else ()
        if rewrites:
            return Rewriting(headline, rewrites)
        if any(touches_a_group(slot, self.model.english) for slot in analysis.slots):
            return Rewriting(headline, (), "it names a group of people, or something sexual, and no edit is safe")
        cause = "found no fitting replacement" if slots else "every word is kept, or is a number or a grammar word"
        return Rewriting(headline, (), cause)

    def _open_slots(self, headline: str, analysis: HeadlineAnalysis) -> list[tuple[Slot, float]]:
        """Return the slots that may be replaced, each with its log chance, likeliest first."""
        if self.replace is not None:
            slots = [(slot, 0.0) for slot in slots_to_replace(self.replace, analysis.slots)]
        else:
            ranked = sorted(zip(analysis.slots, analysis.log_chances.tolist(), strict=True), key=lambda pair: -pair[1])
            slots = [(slot, log_chance) for slot, log_chance in ranked if is_replaceable(slot.text.lower())]
        kept = [slot for phrase in self.keep for slot in slots_to_keep(phrase, headline)]
        return [
            (slot, log_chance)
            for slot, log_chance in slots
            if not touches_a_group(slot, self.model.english) and not any(map(slot.overlaps, kept))
        ]

    def _rewrites(self, slots: list[tuple[Slot, float]]) -> tuple[Rewrite, ...]:
        by_text: dict[str, Rewrite] = {}
        for choice in self._choices(slots):
            replacement, text = written(choice.slot, choice.words, self.model.english)
            grade = self.model.grade(choice.slot.filled(choice.words)) if choice.grade is None else choice.grade
            by_text[text] = Rewrite(text, choice.slot.text, replacement, grade, choice.play)
            if len(by_text) == self.n:
                break
        return tuple(by_text.values())

    def _choices(self, slots: list[tuple[Slot, float]]) -> Iterable[Choice]:
        unranked = [slot for slot, _ in slots]
        if self.translator is not None:
            return translated_choices(self.translator, unranked, self.n, self.seed, self.model.english)
        if self.method == "random":
            return random_choices(self.model, unranked, self.n, self.seed)
        bonuses = np.zeros(len(self.model.words), np.float32)
        # A user who names the word to replace wants the best for it, however often other headlines get the same.
        if self.replace is None:
            bonuses -= self.model.overuse
        if self.topic_closeness is not None:
            bonuses += _TOPIC_WEIGHT * self.topic_closeness
        return choose(self.model, slots, self.n, seed=self.seed, bonuses=bonuses)


def _check_method(method: Method, topic: str | None, models: Models) -> None:
    is_seq2seq = "seq2seq" in models.chosen
    if method not in ("learned", "random"):
        raise RimshotError(f"The method is learned or random, not {method}.")
    if topic is not None and (is_seq2seq or method == "random"):
        raise RimshotError("Only the default method can steer toward a topic. Leave out one of the two.")
    if is_seq2seq and method == "random":
        raise RimshotError("A seq2seq model is a method of its own. Leave out the method or the model.")


def _closeness_to(topic: str, model: RewriteModel) -> Floats:
    numbers = [model.english.numbers.get(word, 0) for word in model.words]
    return topic_closeness(topic, model.english)[numbers]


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
    """Return funny rewrites of a headline, or of each of several.

    Args:
        headline: A headline or marketing line of up to 300 characters, or a column of them.
        n: The most rewrites of each, from 1 to 50.
        seed: Another seed gives other rewrites.
        replace: The word or name to replace. None lets the model choose.
        keep: Words to leave alone, as a list or with commas between them.
        topic: Favour replacements about this.
        method: `learned`, or the `random` baseline of Weller, Fulda & Seppi (2020).
        allow_tragic: Also rewrite headlines about death, violence, abuse or disaster, which are otherwise declined.
        model: A `rewrite`, `pun`, `knock` or `language` folder made by `train`, or several, in place of the shipped
            ones. A `seq2seq` folder makes the edits with the paper's Transformer.

    >>> {found.replaced for found in rewrite("Mayor hires a lawyer", replace="lawyer").rewrites}
    {'lawyer'}
    >>> rewrite("Earthquake leaves thousands homeless").declined
    'it seems to be about disaster'
    """
    models = Models.of(model, COMMANDS["rewrite"].models)
    _check_method(method, topic, models)
    checked_count(n, MOST_REWRITES)
    kept = [phrase for given in column_of(keep, "keep") for phrase in re.split("[,;]", text_of(given))]
    rewriter = Rewriter.of(models, method=method, n=n, seed=seed, replace=replace, keep=kept, allow_tragic=allow_tragic)
    if topic is not None:
        rewriter = dataclasses.replace(rewriter, topic_closeness=_closeness_to(topic, rewriter.model))
    return each_text(rewriter, headline)
