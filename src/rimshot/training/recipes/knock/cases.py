"""The training jokes as the checker meets them: last lines that hold their name, each with its candidate readings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rimshot.language.sound_matcher import SoundMatcher
from rimshot.language.words import spoken_words
from rimshot.training.datasets.wordplay import KnockKnock
from rimshot.training.recipes.knock.sense import LabelledLine
from rimshot.training.recipes.knock.synthetic import LineGenerator
from rimshot.wordplay.knock.judge import excerpt
from rimshot.wordplay.knock.readings import Candidates, candidates_for, locate


@dataclass(frozen=True, slots=True)
class LastLine:
    """A last line that holds its name: a joke's own, or a literal one."""

    joke: KnockKnock
    name: list[str]
    words: list[str]
    is_joke: bool
    candidates: Candidates

    def is_intended(self) -> list[bool]:
        """Tell which readings give the line that the labelled target gives."""
        written = f" {' '.join(self.words)} "
        meant = written.replace(f" {self.joke.span} ", f" {''.join(self.joke.targets)} ", 1).split()
        return [self.is_joke and reading.applied(self.words) == meant for reading in self.candidates.readings]


def last_lines(jokes: Sequence[KnockKnock], generator: LineGenerator, matcher: SoundMatcher) -> Iterator[LastLine]:
    for joke in jokes:
        name = spoken_words(joke.name)
        literal = [*joke.written_lines, joke.tatoeba_line or " ".join(generator.literal(" ".join(name)))]
        for text, is_joke in [(joke.punchline, True), *((line, False) for line in literal)]:
            words = spoken_words(text)
            span = locate(name, words, matcher.english)
            if not span:
                continue
            candidates = candidates_for(name, words, span, matcher)
            if candidates.readings:
                yield LastLine(joke, name, words, is_joke, candidates)


def lines_for_judge(cases: Sequence[LastLine], rank_weights: list[float]) -> list[LabelledLine]:
    """Return the lines as written, and as rightly and wrongly heard. Positive ones are fewer, and come twice."""
    lines = []
    for case in cases:
        readings = case.candidates.readings
        start = readings[0].start
        written = LabelledLine(excerpt(case.words, start), " ".join(case.name), case.is_joke)
        if not case.is_joke:
            lines.append(written)
        elif case.joke.type == 1:
            lines += [written, written]

        is_intended = case.is_intended()
        if any(is_intended):
            right = is_intended.index(True)
            ranked = np.argsort(-case.candidates.features @ np.array(rank_weights))
            wrong = [at for at in ranked if not is_intended[at]]
            for at in [right, right, *wrong[:2]]:
                lines.append(LabelledLine(excerpt(readings[at].applied(case.words), start), "", is_intended[at]))
    return lines
