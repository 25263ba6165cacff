"""The recipe of the `knock` model.

1. Learn phone costs from the training jokes and puns.
2. Pretrain the judge of sense on synthetic jokes, and fine-tune it on the real ones.
3. Fit the linear models that decide, on the scores of judges that have not seen the joke's name.
"""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from rimshot.language.english import English
from rimshot.language.lists import familiar_phrases
from rimshot.models.folder import Model, Weights
from rimshot.models.hub import DEFAULT_BASE
from rimshot.models.in_use import ModelChoice, Models
from rimshot.tasks import TRAINABLE
from rimshot.training.cards import rebuilt, runnable_base
from rimshot.training.datasets import sentences, wordplay
from rimshot.training.datasets.files import data_folder
from rimshot.training.networks.linear import fit_ranker
from rimshot.training.recipes.knock.cases import LastLine, last_lines, lines_for_judge
from rimshot.training.recipes.knock.decisions import fit_name_in_line, fit_name_not_in_line
from rimshot.training.recipes.knock.sense import train_judge
from rimshot.training.recipes.knock.synthetic import LineGenerator
from rimshot.training.recipes.sound_pairs import cost_weights, learned_matcher
from rimshot.training.sampling import at_most
from rimshot.training.trainer import Schedule
from rimshot.wordplay.knock.judge import SenseJudge

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class KnockSettings:
    base: str = DEFAULT_BASE
    pretraining_schedule: Schedule = field(default=Schedule(epochs=1, batch_size=48, learning_rate=2e-3))
    finetuning_schedule: Schedule = field(default=Schedule(epochs=1, batch_size=48, learning_rate=6e-4))
    synthetic_jokes: int = 45_000
    folds: int = 3


def train(
    *,
    data: str | os.PathLike[str] | None = None,
    model: ModelChoice = None,
    seed: int = 0,
    settings: KnockSettings | None = None,
) -> Model:
    """`model` names the language tables to build on, in place of the shipped ones."""
    english = Models.of(model, TRAINABLE["knock"].models).load(English, "language")
    settings = settings or KnockSettings()
    provenance = rebuilt("knock", [*wordplay.KNOCK_SOURCES, *sentences.SOURCES], settings, seed, settings.base)
    folder = data_folder(data)
    random = Random(seed)
    jokes = wordplay.knock_knock_jokes(folder, "train")

    _log.info("Learning phone costs")
    puns = wordplay.semeval_puns(folder, "heterographic") + wordplay.labelled_jokes(folder, [wordplay.PUN_OF_THE_DAY])
    matcher = learned_matcher(jokes, puns, english)

    _log.info("Pretraining the judge on synthetic jokes")
    texts = sentences.everyday_sentences(folder) + sentences.chat_lines(folder) + familiar_phrases()
    generator = LineGenerator(texts, matcher, random)
    synthetic = generator.labelled_lines(settings.synthetic_jokes)
    pretrained = train_judge(settings.base, synthetic, settings.pretraining_schedule, seed)

    _log.info("Fitting on the training jokes")
    cases = list(last_lines(jokes, generator, matcher))
    rank = fit_ranker([(case.candidates.features, case.is_intended()) for case in cases])

    def finetuned_judge(seen: Sequence[LastLine]) -> dict[str, Weights]:
        real = lines_for_judge(seen, rank)
        # A third of the lines are synthetic, so that it keeps what those taught it.
        lines = real * 2 + at_most(len(real), synthetic, Random(seed))
        return train_judge(settings.base, lines, settings.finetuning_schedule, seed, pretrained)

    names = sorted({case.name[0] for case in cases})
    random.shuffle(names)
    fold_of = {name: number % settings.folds for number, name in enumerate(names)}
    judges = []
    for fold in range(settings.folds):
        parts = finetuned_judge([case for case in cases if fold_of[case.name[0]] != fold])
        judges.append(SenseJudge(runnable_base(settings.base), parts["adapter"], parts["head"]))
    judged = [(case, judges[fold_of[case.name[0]]]) for case in cases]
    weights = {"rank": rank} | fit_name_in_line(judged, rank, generator.sentences, matcher, random)
    weights |= fit_name_not_in_line(jokes, matcher, random)

    parts = {"costs": cost_weights(matcher), **finetuned_judge(cases)}
    return Model(provenance.card(parts["adapter"]) | {"weights": weights}, parts)
