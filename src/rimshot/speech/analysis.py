"""Analysing one decoded recording: laughs, then turns and their words, then delivery."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from rimshot.dialogue.events import Annotation, Span, Utterance, Word, merged, spans_in, touching
from rimshot.dialogue.labelling import LONGEST_PAUSE, TurnAndLaugh, label_turns
from rimshot.errors import Fix, RimshotError
from rimshot.language.english import English
from rimshot.models.in_use import Models
from rimshot.speech.audio import Audio, Samples, Track
from rimshot.speech.channels import speaker_frames
from rimshot.speech.laughter.detector import APPLAUSE, LAUGHTER, SPEECH, SoundDetector, events
from rimshot.speech.prosody import Contours, prosody_of, response_to
from rimshot.speech.results import Listening, Turn
from rimshot.speech.segments import outside, scripted, utterances_in, with_overhang, with_words

if TYPE_CHECKING:
    from rimshot.dialogue.script import Line

# Decoders disagree on a file's length by a few frames.
_OVERRUN_SECONDS = 0.3
_MARK_SLACK = 0.3
_LONGEST_WORDLESS = 1.0

Transcribe = Callable[[Track, Sequence[Span]], list[Word]]


@dataclass(frozen=True, slots=True)
class AnalysisOptions:
    """The settings that hold for every recording. `transcribe` is None if no words are wanted."""

    detector: SoundDetector
    transcribe: Transcribe | None
    speakers: Sequence[str]
    pitch_limits: tuple[float, float]
    is_english: bool
    models: Models


@dataclass(frozen=True, slots=True)
class Analysis:
    """A result, with what its files and page also need."""

    listening: Listening
    contours: Contours
    sounds: list[Span]
    file_end: float | None


@dataclass(frozen=True, slots=True)
class _Voice:
    """One channel that stands for a speaker, or the mix."""

    name: str | None
    track: Track
    contours: Contours
    speech: list[Span]


def analyse(
    file: str, audio: Audio, options: AnalysisOptions, annotation: Annotation, script: Sequence[Line] | None
) -> Analysis:
    """Analyse the `audio` of the recording named `file`.

    What the `annotation` says wins over what is detected. A `script` gives the speakers and the exact words.
    """
    _check_fit(annotation, audio, file)
    notes = list(audio.notes)
    chances = options.detector.chances(audio.mix)
    mix = Contours.of(audio.mix, audio.start, *options.pitch_limits)
    laughs = _laughs(_detected_spans(chances, LAUGHTER, audio), annotation, audio)
    if annotation.applause is None:
        applause = _detected_spans(chances, APPLAUSE, audio)
    else:
        applause = _within(annotation.applause, audio)
    voices = _voices(audio, options, mix, chances)

    if annotation.utterances:
        utterances = _annotated_utterances(annotation, voices, laughs, audio, options)
    else:
        non_speech = merged([*laughs, *annotation.sounds])
        utterances = [
            u for voice in voices for u in _detected_utterances(voice, non_speech, audio, options, script, notes)
        ]

    sounds = _within(annotation.sounds, audio)
    speech = merged(span for voice in voices for span in voice.speech)
    labelled = label_turns(utterances, laughs, [*sounds, *applause], speech)
    has_english_words = options.is_english and any(entry.utterance.words for entry in labelled)
    english = options.models.load(English, "language") if has_english_words else None
    turns = _measured_turns(labelled, [*laughs, *applause], voices, mix, english)
    unheard = sum(1 for span in spans_in(annotation) if (span.start + span.end) / 2 > audio.end + _OVERRUN_SECONDS)
    if unheard and audio.is_last_part:
        notes.append(f"The sound ends at {audio.end:.1f} s, before {unheard} of the labels, which are left out.")
    if not mix.level.any():
        notes.append("The recording is silent.")
    duration = audio.end - audio.start
    listening = Listening(
        file=file,
        duration=round(duration, 3),
        laughs=tuple(laughs),
        turns=tuple(turns),
        laughs_per_minute=round(60 * len(laughs) / duration, 2),
        laugh_share=round(sum(laugh.length for laugh in laughs) / duration, 4),
        applause=tuple(applause),
        start=audio.start,
        notes=tuple(notes),
    )
    return Analysis(listening, mix, sounds, audio.file_end)


def _measured_turns(
    labelled: Sequence[TurnAndLaugh],
    reactions: Sequence[Span],
    voices: Sequence[_Voice],
    mix: Contours,
    english: English | None,
) -> list[Turn]:
    """Add each turn's delivery and response. `reactions` are the audience's laughs and applause."""
    ends = sorted([span.end for span in reactions] + [entry.utterance.end for entry in labelled])
    turns = []
    for entry in labelled:
        turn = entry.utterance
        earlier = bisect_right(ends, turn.start + 1e-3)
        contours = next((voice.contours for voice in voices if voice.name == turn.speaker), mix)
        pause = max(turn.start - ends[earlier - 1], 0) if earlier else None
        prosody = prosody_of(turn, contours, pause, english)
        response = None if entry.laugh is None else response_to(turn, entry.laugh, mix)
        turns.append(
            Turn(round(turn.start, 3), round(turn.end, 3), turn.speaker, turn.text, bool(response), prosody, response)
        )
    return turns


def _check_fit(annotation: Annotation, audio: Audio, file: str) -> None:
    last = max((span.end for span in spans_in(annotation)), default=0)
    if audio.file_end is not None and last > audio.file_end + _OVERRUN_SECONDS:
        raise RimshotError(
            f"The annotation runs to {last:.1f} s but {file} ends at {audio.file_end:.1f} s. "
            "Check that they belong together."
        )


def _within(spans: Sequence[Span], audio: Audio) -> list[Span]:
    inside = (span for span in merged(spans) if span.end >= audio.start and span.start <= audio.end)
    return [Span(round(max(span.start, audio.start), 3), round(min(span.end, audio.end), 3)) for span in inside]


def _detected_spans(chances: Samples, kind: int, audio: Audio) -> list[Span]:
    return _within([Span(audio.start + s.start, audio.start + s.end) for s in events(chances, kind)], audio)


def _laughs(detected: list[Span], annotation: Annotation, audio: Audio) -> list[Span]:
    """A mark in the text says that there was a laugh; the detector, if it heard one there, says how long."""
    if annotation.laughs is None:
        return detected
    timed = []
    for laugh in annotation.laughs:
        nearby = touching(detected, laugh.start - _MARK_SLACK, laugh.start + LONGEST_PAUSE)
        timed.append(nearby[0] if nearby and not laugh.length else laugh)
    return _within(timed, audio)


def _voices(audio: Audio, options: AnalysisOptions, mix: Contours, chances: Samples) -> list[_Voice]:
    wanted = len(audio.channels) or 1
    if len(options.speakers) not in (0, wanted):
        raise RimshotError(
            f"The number of voices is {wanted} here, not {len(options.speakers)}.",
            "Give {} one name for each voice.",
            Fix("speaker"),
        )
    if not audio.channels:
        return [_Voice(next(iter(options.speakers), None), audio.mix, mix, _detected_spans(chances, SPEECH, audio))]
    contours = [Contours.of(track, audio.start, *options.pitch_limits) for track in audio.channels]
    chances_by_channel = [options.detector.chances(track) for track in audio.channels]
    levels = [channel.level for channel in contours]
    is_speaker = speaker_frames(audio.channels, levels, [channel[:, SPEECH] for channel in chances_by_channel])
    voices = []
    for number, track in enumerate(audio.channels):
        name = options.speakers[number] if options.speakers else f"channel {number + 1}"
        without_bleed = np.where(is_speaker[number, :, None], chances_by_channel[number], 0)
        speech = _detected_spans(without_bleed, SPEECH, audio)
        voices.append(_Voice(name, track, contours[number], speech))
    return voices


def _lone_speaker(voices: Sequence[_Voice]) -> str | None:
    return voices[0].name if len(voices) == 1 else None


def _words(transcribe: Transcribe, track: Track, spans: Sequence[Span], start: float) -> list[Word]:
    words = transcribe(track, [Span(span.start - start, span.end - start) for span in spans])
    return [Word(word.text, word.time + start) for word in words]


def _annotated_utterances(
    annotation: Annotation, voices: Sequence[_Voice], laughs: Sequence[Span], audio: Audio, options: AnalysisOptions
) -> list[Utterance]:
    utterances = [
        replace(
            u, start=max(u.start, audio.start), end=min(u.end, audio.end), speaker=u.speaker or _lone_speaker(voices)
        )
        for u in annotation.utterances
        if audio.start <= (u.start + u.end) / 2 <= audio.end
    ]
    if options.transcribe is None or any(u.text for u in annotation.utterances):
        return utterances
    spans = outside(merged(Span(u.start, u.end) for u in utterances), laughs)
    return with_words(utterances, _words(options.transcribe, audio.mix, spans, audio.start))


def _detected_utterances(
    voice: _Voice,
    non_speech: list[Span],
    audio: Audio,
    options: AnalysisOptions,
    script: Sequence[Line] | None,
    notes: list[str],
) -> list[Utterance]:
    speech = outside(voice.speech, non_speech)
    utterances = utterances_in(speech, non_speech, voice.name)
    if options.transcribe is None:
        return utterances
    words = _words(options.transcribe, voice.track, with_overhang(utterances, voice.speech), audio.start)
    if script is None:
        # A short sound in which no word was heard is a gasp or a heckler's whoop, not a turn.
        return [u for u in with_words(utterances, words) if u.text or u.end - u.start > _LONGEST_WORDLESS]
    from rimshot.dialogue.script import time_script

    lines = time_script(script, words)
    if lines is None:
        raise RimshotError("The script does not match what is said in the recording. Check that they belong together.")
    found = {" ".join(word.text for word in line.words) for line in lines}
    unspoken = sum(1 for line in script if line.text not in found)
    if unspoken:
        notes.append(f"{unspoken} of the script's {len(script)} lines were not heard, and are left out.")
    return scripted(lines, speech, voice.name)
