"""Learning what sounds alike from the training jokes and puns."""

from collections.abc import Sequence

from rimshot.language.english import English
from rimshot.language.sound_matcher import SoundMatcher
from rimshot.language.words import spoken_words
from rimshot.models.folder import Weights
from rimshot.training.datasets.wordplay import KnockKnock, PunText
from rimshot.training.recipes.phone_costs import articulatory_costs, learn_costs

# Jokes bend sounds further than puns do, and are fewer.
_JOKE_WEIGHT = 3


def learned_matcher(jokes: Sequence[KnockKnock], puns: Sequence[PunText], english: English) -> SoundMatcher:
    """Return a matcher whose costs are fitted to the pairs of what was meant and what was said."""
    matcher = SoundMatcher(english, articulatory_costs())
    lemma = matcher.english.lemma
    spellings = [(joke.targets[0], joke.span) for joke in jokes if joke.targets and joke.type != 2] * _JOKE_WEIGHT
    for pun in puns:
        if pun.target and pun.word:
            # A pun's target is given as a lemma.
            spellings += [(pun.target, word) for word in {pun.word, lemma(pun.word)}]
    pairs = []
    for meant, said in sorted(spellings):
        ways = [
            (a, b)
            for a in matcher.pronunciations(spoken_words(meant))
            for b in matcher.pronunciations(spoken_words(said))
        ]
        closest = min(ways, key=lambda pair: matcher.cost(*pair))
        # A user's language tables may give a word no sounds at all.
        if all(closest) and abs(len(closest[0]) - len(closest[1])) <= (1 if " " not in meant else 3):
            pairs.append(closest)
    return SoundMatcher(matcher.english, learn_costs(pairs))


def cost_weights(matcher: SoundMatcher) -> Weights:
    return {"substitute": matcher.costs.substitute, "drop": matcher.costs.drop, "add": matcher.costs.add}
