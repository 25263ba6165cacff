"""What the general detector learns from: every labelled source, hard negatives, and texts for a teacher to label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from rimshot.training.datasets import headlines, questions, texts
from rimshot.training.datasets.samples import Sample
from rimshot.training.datasets.sentences import everyday_sentences
from rimshot.training.datasets.splits import overlap_filter
from rimshot.training.recipes.detector.examples import Example, examples_of, spliced, varied

Sources = dict[str, list[Example]]

_LONGEST = 64
_FUNNY_EDIT = {"Humicroedit": 1.4, "FunLines": 1.8}
# Rows of each source in an epoch. Those with both classes lead: one class alone teaches a style as much as humor.
_ROWS = {
    "HaHackathon": 24_000, "ColBERT": 20_000, "One-liners": 30_000, "Puns": 10_000, "Sarcasm": 36_000, "Unfun": 15_000,
    "Product questions": 28_000, "Onion or Not": 9000, "Humicroedit": 3500, "FunLines": 1500, "rJokes": 8000,
    "Banking77": 2500, "Self-dialogue": 4000, "Appliance questions": 1200, "Reviews": 3000, "Everyday sentences": 4500,
    "Long and sincere": 7000, "Written questions": 4000, "Written messages": 9500,
}  # fmt: skip
_EVERYDAY_SENTENCES = 15_000
_REVIEWS = 10_000
_SPLICED = 170_000
_SWAPPED = 230_000


def labelled_sources(data: Path, random: Random) -> Sources:
    """Return the training part of each source. CLINC150 is kept out, to show false alarms on an unseen kind."""
    loaders = texts.LABELLED | texts.ORDINARY | {"Onion or Not": texts.onion_or_not, "rJokes": texts.reddit_jokes}
    samples = {name: load(data, "train") for name, load in loaders.items() if name != texts.NEVER_TRAINED_ON}
    for name, edits in (("Humicroedit", headlines.humicroedit(data, "train")), ("FunLines", headlines.funlines(data))):
        funny = [edit for edit in edits if edit.grade >= _FUNNY_EDIT[name]]
        samples[name] = [s for edit in funny for s in (Sample(edit.edited, is_joke=True), Sample(edit.original))]
    samples["Everyday sentences"] = [*map(Sample, random.sample(everyday_sentences(data), _EVERYDAY_SENTENCES))]
    samples["Written questions"] = questions.written_questions(data) + questions.finishing_questions(data)
    samples["Written messages"] = [
        replace(sample, offense=0.0) if sample.kind == "identity" else sample for sample in texts.written_messages(data)
    ]
    samples["Long and sincere"] = _run_together(samples, random)
    samples["Reviews"] = random.sample(samples["Reviews"], _REVIEWS)
    return {name: _usable(examples_of(source, "text"), data) for name, source in samples.items()}


def _usable(examples: list[Example], data: Path) -> list[Example]:
    """Filter again, since normalising or splicing can make a held-out text."""
    is_free = overlap_filter(data)
    return [example for example in examples if 0 < len(example.text.split()) <= _LONGEST and is_free(example.text)]


def _run_together(samples: dict[str, list[Sample]], random: Random) -> list[Sample]:
    """Return sincere texts of several sentences. Without them, nearly all that is long or personal is a joke."""
    made = []
    for name, count in (
        ("Reviews", 7000),
        ("Self-dialogue", 5000),
        ("Everyday sentences", 2000),
        ("Written messages", 3000),
    ):
        sincere = [sample for sample in samples[name] if not sample.is_joke]
        for start in random.choices(range(len(sincere)), k=count):
            run = sincere[start : start + random.randint(2, 4)]
            made.append(Sample(" ".join(sample.text for sample in run), kind=run[0].kind))
    return made


def balanced_epoch(sources: Sources, random: Random, share: float = 1.0) -> list[Example]:
    """Return the sources mixed so that no large one drowns the rest, or a `share` of such an epoch."""
    epoch = []
    for name, examples in sources.items():
        repeats, rest = divmod(round(_ROWS[name] * share), len(examples))
        epoch += examples * repeats + random.sample(examples, rest)
    # Spelling noise in both classes, or broken English would pass for wordplay.
    return varied(epoch, random)


def unlabelled_texts(data: Path, sources: Sources, random: Random) -> list[Example]:
    """Return new texts that lie near the labelled ones, most of all near the small and hard sources."""
    shares = {"HaHackathon": 5, "Unfun": 4, "Sarcasm": 4, "One-liners": 3, "Product questions": 2}
    shares |= dict.fromkeys(["ColBERT", "Puns", "rJokes", "Onion or Not", "Written messages"], 1)
    edits = headlines.humicroedit(data, "train") + headlines.funlines(data)
    made = examples_of([Sample(text) for edit in edits for text in (edit.edited, edit.original)], "text")
    for name, share in shares.items():
        made += spliced(sources[name], _SPLICED * share // sum(shares.values()), random)
        made += _swapped(sources[name], _SWAPPED * share // sum(shares.values()), random)
    known = {example.text for examples in sources.values() for example in examples}
    return _usable([example for example in dict.fromkeys(made) if example.text not in known], data)


def _swapped(examples: Sequence[Example], count: int, random: Random) -> list[Example]:
    """Return texts whose opening runs into the ending of another, at a shared word, so that most still parse."""
    endings = defaultdict(list)
    for words in (example.text.split() for example in examples):
        for at in range(1, len(words) - 1):
            endings[words[at]].append((words, at))
    made = []
    for example in random.choices(examples, k=count):
        words = example.text.split()
        if joints := [at for at in range(1, len(words)) if len(endings.get(words[at], ())) > 1]:
            other, start = random.choice(endings[words[joint := random.choice(joints)]])
            made.append(Example(" ".join((words[:joint] + other[start:])[:_LONGEST]), "", 0.0))
    return made
