"""Learning what sounds alike from the training jokes and puns."""

from collections.abc import Sequence

from rimshot.language.ear import Ear
from rimshot.language.english import english
from rimshot.language.words import spoken_words
from rimshot.models.folder import Weights
from rimshot.training.datasets.wordplay import KnockKnock, PunText
from rimshot.training.recipes.phone_costs import articulatory_costs, learn_costs

# Jokes bend sounds further than puns do, and are fewer.
_JOKE_WEIGHT = 3


def learned_ear(jokes: Sequence[KnockKnock], puns: Sequence[PunText]) -> Ear:
    """Return an ear whose costs are fitted to the pairs of what was meant and what was said."""
    ear = Ear(english(), articulatory_costs())
    lemma = ear.english.lemma
    spellings = [(joke.targets[0], joke.span) for joke in jokes if joke.targets and joke.type != 2] * _JOKE_WEIGHT
    for pun in puns:
        if pun.target and pun.word:
            # A pun's target is given as a lemma.
            spellings += [(pun.target, word) for word in {pun.word, lemma(pun.word)}]
    pairs = []
    for meant, said in sorted(spellings):
        ways = [(a, b) for a in ear.ways(spoken_words(meant)) for b in ear.ways(spoken_words(said))]
        closest = min(ways, key=lambda pair: ear.cost(*pair))
        if abs(len(closest[0]) - len(closest[1])) <= (1 if " " not in meant else 3):
            pairs.append(closest)
    return Ear(ear.english, learn_costs(pairs))


def cost_weights(ear: Ear) -> Weights:
    return {"substitute": ear.costs.substitute, "drop": ear.costs.drop, "add": ear.costs.add}
