"""Annotations in tiers (Praat and ELAN), and the choice of the tiers that hold turns."""

import contextlib
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rimshot.dialogue.events import Annotation, Span, Utterance
from rimshot.dialogue.labelling import LONGEST_PAUSE
from rimshot.dialogue.labels import Kind, add_label
from rimshot.errors import RimshotError

_EVENT_TIERS: dict[Kind, str] = {
    "laughter": r"(audience[ _-]?)?laugh.*",
    "applause": r"applause.*",
    "sound": r"sounds?|noises?|music",
}
_SPEAKER_TIER = r"speakers?"
_WORD_TIER = r"words?"
_PHONE_TIER = r"phon(e|eme)s?|syllables?.*"
# The names of tiers that may hold the turns, likeliest first.
_TURN_TIERS = (r"turns?|utterances?|phrases?|sentences?|transcript(ion)?|text|speech", _WORD_TIER)


@dataclass(frozen=True, slots=True)
class Tier:
    """`speaker` is who the file says the tier belongs to."""

    name: str
    labels: list[tuple[Span, str]]
    speaker: str | None = None

    def is_named(self, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, self.name.strip(' "'), re.IGNORECASE))


def textgrid_tiers(text: str) -> list[Tier]:
    """Return the interval tiers. An empty interval is a gap, as it is in Praat."""
    from praatio.utilities.textgrid_io import parseTextgridStr

    return [
        Tier(tier["name"], [(Span(float(start), float(end)), label) for start, end, label in tier["entries"]])
        for tier in parseTextgridStr(text, includeEmptyIntervals=False)["tiers"]
        if tier["class"] == "IntervalTier"
    ]


def elan_tiers(path: Path) -> list[Tier]:
    from pympi import Eaf

    with contextlib.redirect_stdout(io.StringIO()):  # it prints its doubts about versions
        document = Eaf(str(path))
    return [
        Tier(
            name,
            [
                (Span(start / 1000, end / 1000), label or "")
                for start, end, label, *_ in document.get_annotation_data_for_tier(name)
                if start is not None and end is not None
            ],
            document.get_parameters_for_tier(name).get("PARTICIPANT") or None,
        )
        for name in document.get_tier_names()
    ]


def annotation_of(tiers: Sequence[Tier], chosen: Sequence[str], source: str) -> Annotation:
    """Read the tiers named for laughter and other sounds, and the `chosen` or obvious tiers of turns."""
    annotation, others = Annotation(), []
    for tier in tiers:
        kind = next((kind for kind, pattern in _EVENT_TIERS.items() if tier.is_named(pattern)), None)
        if kind is None:
            others.append(tier)
            continue
        # Even an empty tier says that someone listened for this sound.
        annotation.laughs = annotation.laughs or ([] if kind == "laughter" else annotation.laughs)
        annotation.applause = annotation.applause or ([] if kind == "applause" else annotation.applause)
        for span, _ in tier.labels:
            add_label(annotation, span, "", kind=kind)
    names = {tier.name.casefold() for tier in tiers}
    if missing := [name for name in chosen if name.casefold() not in names]:
        raise RimshotError(f"{source} has no tier named {missing[0]} (found: {', '.join(t.name for t in tiers)}).")
    speakers = next((tier for tier in others if tier.is_named(_SPEAKER_TIER)), None)
    picked = _turn_tiers([tier for tier in others if tier is not speakers], chosen, source)
    for tier in picked:
        first = len(annotation.utterances)
        for span, label in sorted(tier.labels):
            speaker = _speaker_at(speakers, span) or tier.speaker or (tier.name if len(picked) > 1 else None)
            add_label(annotation, span, label, speaker, "speech" if tier.speaker and not label else None)
        if tier.is_named(f"{_WORD_TIER}|{_PHONE_TIER}"):
            annotation.utterances[first:] = joined(annotation.utterances[first:], keep_text=tier.is_named(_WORD_TIER))
    if speakers and not picked:
        annotation.utterances += [Utterance(span.start, span.end, name) for span, name in speakers.labels]
    return annotation


def _turn_tiers(tiers: Sequence[Tier], chosen: Sequence[str], source: str) -> list[Tier]:
    if chosen:
        return [tier for tier in tiers if tier.name.casefold() in map(str.casefold, chosen)]
    tiers = [tier for tier in tiers if tier.labels]
    if len(tiers) <= 1 or len({tier.speaker for tier in tiers} - {None}) == len(tiers):
        return list(tiers)
    for pattern in _TURN_TIERS:
        if len(named := [tier for tier in tiers if tier.is_named(pattern)]) == 1:
            return named
    raise RimshotError(
        f"{source} has several tiers that could hold turns ({', '.join(tier.name for tier in tiers)}). "
        "Choose with --tier NAME; give it once for each speaker's tier."
    )


def _speaker_at(speakers: Tier | None, span: Span) -> str | None:
    middle = (span.start + span.end) / 2
    return next((name for its, name in speakers.labels if its.start <= middle < its.end), None) if speakers else None


def joined(pieces: Sequence[Utterance], *, keep_text: bool) -> list[Utterance]:
    """Join words or phones into utterances, which end at a long pause or a change of speaker."""
    utterances: list[Utterance] = []
    for piece in pieces:
        piece = piece if keep_text else replace(piece, text=None)
        if utterances and piece.start - (last := utterances[-1]).end <= LONGEST_PAUSE and piece.speaker == last.speaker:
            utterances[-1] = replace(last, end=piece.end, text=" ".join(filter(None, [last.text, piece.text])) or None)
        else:
            utterances.append(piece)
    return utterances
