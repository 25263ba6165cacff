"""What the `text` model learns from: every labelled source, hard negatives, and texts for a teacher to label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from rimshot.training.datasets import headlines, texts
from rimshot.training.datasets.samples import LabelledText
from rimshot.training.datasets.sentences import everyday_sentences
from rimshot.training.datasets.splits import overlap_filter
from rimshot.training.datasets.written import understated_messages, written_messages, written_questions
from rimshot.training.recipes.detector.examples import Example, examples_of, spliced, varied
from rimshot.training.sampling import at_most

Sources = dict[str, list[Example]]

WRITTEN_SOURCES = ("Written questions", "Written messages", "Understated messages")

_LONGEST = 64
_LOWEST_FUNNY_GRADE = {"Humicroedit": 1.4, "FunLines": 1.8}
# Sources with both classes lead: one class alone teaches a style as much as humor.
_ROWS_PER_EPOCH = {
    "HaHackathon": 24_000, "ColBERT": 20_000, "One-liners": 30_000, "Puns": 10_000, "Sarcasm": 36_000, "Unfun": 15_000,
    "Product questions": 28_000, "Onion or Not": 9000, "Humicroedit": 3500, "FunLines": 1500, "rJokes": 8000,
    "Banking77": 2500, "Self-dialogue": 4000, "Appliance questions": 1200, "Reviews": 3000, "Everyday sentences": 4500,
    "Long and sincere": 7000, "Written questions": 4000, "Written messages": 9500, "Understated messages": 9000,
}  # fmt: skip
_EVERYDAY_SENTENCES = 15_000
_REVIEWS = 10_000
_LONG_AND_SINCERE = {"Reviews": 7000, "Self-dialogue": 5000, "Everyday sentences": 2000, "Written messages": 3000}
_SPLICED = 170_000
_SWAPPED = 230_000
# The small and hard sources get the most new texts.
_WEIGHTS_FOR_NEW_TEXTS = {
    "HaHackathon": 5, "Unfun": 4, "Sarcasm": 4, "One-liners": 3, "Product questions": 2,
    "ColBERT": 1, "Puns": 1, "rJokes": 1, "Onion or Not": 1, "Written messages": 1,
}  # fmt: skip


def labelled_sources(data: Path, random: Random, scale: float = 1.0) -> Sources:
    """Return the training part of each source. CLINC150 is kept out, to show false alarms on an unseen kind."""
    loaders = texts.LABELLED | texts.ORDINARY | {"Onion or Not": texts.onion_or_not, "rJokes": texts.reddit_jokes}
    samples = {name: load(data, "train") for name, load in loaders.items() if name != texts.NEVER_TRAINED_ON}
    for name, edits in (("Humicroedit", headlines.humicroedit(data, "train")), ("FunLines", headlines.funlines(data))):
        samples[name] = []
        for edit in edits:
            if edit.grade >= _LOWEST_FUNNY_GRADE[name]:
                samples[name] += [LabelledText(edit.edited, is_joke=True), LabelledText(edit.original)]
    everyday = at_most(_EVERYDAY_SENTENCES, everyday_sentences(data), random)
    samples["Everyday sentences"] = [LabelledText(text) for text in everyday]
    samples["Written questions"] = written_questions(data)
    samples["Written messages"] = [
        replace(sample, offense=0.0) if sample.kind == "identity" else sample for sample in written_messages(data)
    ]
    samples["Long and sincere"] = _run_together(samples, random, scale)
    samples["Reviews"] = at_most(_REVIEWS, samples["Reviews"], random)
    return {name: _usable(examples_of(source, "text"), data) for name, source in samples.items()}


def understated_source(data: Path) -> Sources:
    """Return written messages that teach a model not to take a quiet turn toward grief for a punchline."""
    return {"Understated messages": _usable(examples_of(understated_messages(data), "text"), data)}


def balanced_epoch(sources: Sources, random: Random, share: float = 1.0) -> list[Example]:
    """Return the sources mixed so that no large one drowns the rest, or a `share` of such an epoch."""
    epoch = []
    for name, examples in sources.items():
        repeats, rest = divmod(round(_ROWS_PER_EPOCH[name] * share), len(examples))
        epoch += examples * repeats + random.sample(examples, rest)
    # Spelling noise in both classes, or broken English would pass for wordplay.
    return varied(epoch, random)


def unlabelled_texts(data: Path, sources: Sources, random: Random, scale: float = 1.0) -> list[Example]:
    """Return new texts that lie near the labelled ones."""
    edits = headlines.humicroedit(data, "train") + headlines.funlines(data)
    made = examples_of([LabelledText(text) for edit in edits for text in (edit.edited, edit.original)], "text")
    for name, weight in _WEIGHTS_FOR_NEW_TEXTS.items():
        share = scale * weight / sum(_WEIGHTS_FOR_NEW_TEXTS.values())
        made += spliced(sources[name], round(_SPLICED * share), random)
        made += _swapped(sources[name], round(_SWAPPED * share), random)
    known = {example.text for examples in sources.values() for example in examples}
    return _usable([example for example in dict.fromkeys(made) if example.text not in known], data)


def _usable(examples: list[Example], data: Path) -> list[Example]:
    """Filter again, since normalising or splicing can make a held-out text."""
    is_free = overlap_filter(data)
    return [example for example in examples if 0 < len(example.text.split()) <= _LONGEST and is_free(example.text)]


def _run_together(samples: dict[str, list[LabelledText]], random: Random, scale: float) -> list[LabelledText]:
    """Return sincere texts of several sentences. Without them, nearly all that is long or personal is a joke."""
    made = []
    for name, count in _LONG_AND_SINCERE.items():
        sincere = [sample for sample in samples[name] if not sample.is_joke]
        for start in random.choices(range(len(sincere)), k=round(count * scale)):
            run = sincere[start : start + random.randint(2, 4)]
            made.append(LabelledText(" ".join(sample.text for sample in run), kind=run[0].kind))
    return made


def _swapped(examples: Sequence[Example], count: int, random: Random) -> list[Example]:
    """Return texts whose opening runs into the ending of another, at a shared word, so that most still parse."""
    places_of_word = defaultdict(list)
    for example in examples:
        words = example.text.split()
        for at in range(1, len(words) - 1):
            places_of_word[words[at]].append((words, at))
    made = []
    for example in random.choices(examples, k=count):
        words = example.text.split()
        joints = [at for at in range(1, len(words)) if len(places_of_word.get(words[at], ())) > 1]
        if joints:
            joint = random.choice(joints)
            other, start = random.choice(places_of_word[words[joint]])
            joined = words[:joint] + other[start:]
            made.append(Example(" ".join(joined[:_LONGEST]), "", 0.0))
    return made
