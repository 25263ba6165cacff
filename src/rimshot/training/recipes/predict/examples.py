"""What laugh prediction trains on: each line with the lines before it, and the chance of a laugh."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from rimshot.dialogue.transcripts import read_transcript
from rimshot.language.lists import first_names
from rimshot.predict.segments import KEPT_TOKENS, segments_of
from rimshot.training.datasets import sitcoms
from rimshot.training.datasets.splits import Part, key_of, overlap_filter
from rimshot.training.networks.scorer import ScoredRow, Scorer
from rimshot.turns.corpus import read_turns
from rimshot.turns.sources import cue_runs
from rimshot.turns.turn import LabelledTurn

# The earlier lines, and the line itself.
Segments = tuple[str, str]
LineExample = tuple[Segments, float]

SHOWS = ("friends", "bbt")

# Shorter lines recur by nature: "Yeah." is in every episode.
_DISTINCTIVE_WORDS = 7
_SENTENCE_BREAK = re.compile(r"(?<=[.?!]) ")


def line_examples(scripts: Iterable[Sequence[LabelledTurn]]) -> list[tuple[LabelledTurn, LineExample]]:
    """Return each turn with the example that it makes."""
    return [
        (turn, (segments, float(turn.humorous)))
        for script in scripts
        for turn, segments in zip(script, segments_of(script), strict=True)
    ]


def scored_rows(scorer: Scorer, examples: Sequence[LineExample]) -> list[ScoredRow]:
    tokens = scorer.encoder.tokenize.many([segments for segments, _ in examples], KEPT_TOKENS)
    return list(zip(tokens, [chance for _, chance in examples], strict=True))


def whole_turns(paths: Sequence[Path]) -> list[list[LabelledTurn]]:
    """Return each transcript's turns, none of which ends where it does because of a laugh."""
    return [read_turns(path, cut_at_laughs=False) for path in paths]


def sitcom_examples(data: Path, shows: Sequence[str] = SHOWS) -> tuple[list[LineExample], list[LineExample]]:
    """Return the training episodes as speakers' turns, and again as sentences with no speakers."""

    def episodes(names: Sequence[str], *parts: Part) -> list[Path]:
        return [path for show in names for part in parts for path in sitcoms.episodes(data, show, part)]

    # Clip shows and recaps repeat lines of held-out episodes.
    cues = (cue for path in episodes(SHOWS, "dev", "test") for cue in read_transcript(path))
    held_out = {key for cue in cues for key in _distinctive(cue.text)}
    is_free = overlap_filter(data)

    def is_unseen(text: str) -> bool:
        is_short = len(text.split()) < _DISTINCTIVE_WORDS
        return held_out.isdisjoint(_distinctive(text)) and (is_short or is_free(text))

    def unseen(scripts: Iterable[Sequence[LabelledTurn]]) -> list[LineExample]:
        return [example for turn, example in line_examples(scripts) if is_unseen(turn.text)]

    paths = episodes(shows, "train")
    return unseen(whole_turns(paths)), unseen(map(_as_a_talk, paths))


def variants(turns: Sequence[LineExample], count: int, random: Random) -> list[Segments]:
    """Return turns cut short, run together, moved to another scene or given to another speaker."""
    made = []
    for earlier, line in (segments for segments, _ in random.choices(turns, k=count)):
        speaker, _, text = line.partition(": ")
        other_earlier, other_line = random.choice(turns)[0]
        other_speaker, _, other_text = other_line.partition(": ")
        sentences = _SENTENCE_BREAK.split(text)
        if len(sentences) > 1 and random.random() < 0.6:
            cut = random.randrange(1, len(sentences))
            text = " ".join(random.choice([sentences[:cut], sentences[cut:]]))
        elif random.random() < 0.5:
            text = f"{sentences[0]} {_SENTENCE_BREAK.split(other_text)[-1]}"
        elif random.random() < 0.5:
            earlier = other_earlier
        else:
            speaker = other_speaker
        if random.random() < 0.3:  # users' characters have other names
            name = random.choice(first_names())
            earlier = earlier.replace(f"{speaker}: ", f"{name}: ")
            speaker = name
        made.append((earlier, f"{speaker}: {text}"))
    return made


def _as_a_talk(path: Path) -> list[LabelledTurn]:
    runs = cue_runs([replace(cue, speaker=None) for cue in read_transcript(path)], cut_at_laughs=False)
    return [
        LabelledTurn(path.name, None, " ".join(cue.text for cue in run), any(cue.laughed for cue in run))
        for run in runs
    ]


def _distinctive(text: str) -> list[str]:
    return [key_of(sentence) for sentence in _SENTENCE_BREAK.split(text) if len(sentence.split()) >= _DISTINCTIVE_WORDS]
