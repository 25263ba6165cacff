"""Annotations in tiers (Praat and ELAN), and the choice of the tiers that hold turns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rimshot.dialogue.events import Annotation, Span, Utterance
from rimshot.dialogue.labelling import LONGEST_PAUSE
from rimshot.dialogue.labels import Kind, add_label
from rimshot.errors import Fix, RimshotError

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
    """`speaker` is who the file says the tier belongs to. `has_points` if it marks moments, not stretches."""

    name: str
    labels: list[tuple[Span, str]]
    speaker: str | None = None
    has_points: bool = False

    def is_named(self, pattern: str) -> bool:
        return _is_named(self.name, pattern)


def _is_named(name: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, name.strip(' "'), re.IGNORECASE))


def event_kind(tier_name: str) -> Kind | None:
    """Return the sound that a tier is named for, if any."""
    return next((kind for kind, pattern in _EVENT_TIERS.items() if _is_named(tier_name, pattern)), None)


def annotation_of(tiers: Sequence[Tier], chosen: Sequence[str], source: str) -> Annotation:
    """Read the tiers named for laughter and other sounds, and the `chosen` or obvious tiers of turns."""
    names = {tier.name.casefold() for tier in tiers}
    if missing := [name for name in chosen if name.casefold() not in names]:
        raise RimshotError(f"{source} has no tier named {missing[0]} (found: {', '.join(t.name for t in tiers)}).")
    annotation = Annotation()
    others = []
    for tier in tiers:
        kind = event_kind(tier.name)
        if kind:
            _add_events(annotation, tier, kind)
        elif not tier.has_points:
            others.append(tier)
    speakers = next((tier for tier in others if tier.is_named(_SPEAKER_TIER)), None)
    picked = _turn_tiers([tier for tier in others if tier is not speakers], chosen, source)
    for tier in picked:
        _add_turns(annotation, tier, speakers, tier.speaker or (tier.name if len(picked) > 1 else None))
    if speakers and not picked:
        annotation.utterances += [Utterance(span.start, span.end, name) for span, name in speakers.labels]
    return annotation


def _add_events(annotation: Annotation, tier: Tier, kind: Kind) -> None:
    # Even an empty tier says that someone listened for this sound.
    if kind == "laughter" and annotation.laughs is None:
        annotation.laughs = []
    if kind == "applause" and annotation.applause is None:
        annotation.applause = []
    for span, _ in tier.labels:
        add_label(annotation, span, "", kind=kind)


def _add_turns(annotation: Annotation, tier: Tier, speakers: Tier | None, owner: str | None) -> None:
    """`owner` speaks wherever the tier of `speakers` names nobody."""
    first = len(annotation.utterances)
    for span, label in sorted(tier.labels):
        is_untranscribed = tier.speaker and not label
        add_label(annotation, span, label, _speaker_at(speakers, span) or owner, "speech" if is_untranscribed else None)
    if tier.is_named(f"{_WORD_TIER}|{_PHONE_TIER}"):
        annotation.utterances[first:] = joined(annotation.utterances[first:], keep_text=tier.is_named(_WORD_TIER))


def _turn_tiers(tiers: Sequence[Tier], chosen: Sequence[str], source: str) -> list[Tier]:
    if chosen:
        return [tier for tier in tiers if tier.name.casefold() in map(str.casefold, chosen)]
    tiers = [tier for tier in tiers if tier.labels]
    if len(tiers) <= 1 or len({tier.speaker for tier in tiers} - {None}) == len(tiers):
        return list(tiers)
    for pattern in _TURN_TIERS:
        named = [tier for tier in tiers if tier.is_named(pattern)]
        if len(named) == 1:
            return named
    raise RimshotError(
        f"{source} has several tiers that could hold turns ({', '.join(tier.name for tier in tiers)}).",
        "Choose with {}; name each speaker's tier.",
        Fix("tier", "NAME"),
    )


def _speaker_at(speakers: Tier | None, span: Span) -> str | None:
    middle = (span.start + span.end) / 2
    return next((name for its, name in speakers.labels if its.start <= middle < its.end), None) if speakers else None


def joined(pieces: Sequence[Utterance], *, keep_text: bool) -> list[Utterance]:
    """Join words or phones into utterances, which end at a long pause or a change of speaker."""
    utterances: list[Utterance] = []
    for piece in pieces:
        piece = piece if keep_text else replace(piece, text=None)
        last = utterances[-1] if utterances else None
        if last and piece.start - last.end <= LONGEST_PAUSE and piece.speaker == last.speaker:
            utterances[-1] = replace(last, end=piece.end, text=" ".join(filter(None, [last.text, piece.text])) or None)
        else:
            utterances.append(piece)
    return utterances
