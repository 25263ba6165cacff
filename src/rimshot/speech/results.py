"""What `listen` returns. Times are seconds from the start of the file, and what cannot be measured is None."""

from dataclasses import dataclass

from rimshot.dialogue.events import Span, without


@dataclass(frozen=True, slots=True)
class Prosody:
    """The paper's 13 features, then four more.

    F0 is in Hz and RMS in dB, both ignoring zeros. `internal_silence` is the share of frames without pitch,
    and `tempo` is in syllables a second.
    """

    f0_mean: float | None
    f0_max: float | None
    f0_min: float | None
    f0_range: float | None
    f0_std: float | None
    rms_mean: float | None
    rms_max: float | None
    rms_min: float | None
    rms_range: float | None
    rms_std: float | None
    duration: float
    internal_silence: float | None
    tempo: float | None
    words: int | None
    f0_range_semitones: float | None
    pause_before: float | None
    pause_before_last_phrase: float | None


@dataclass(frozen=True, slots=True)
class Response:
    """The laugh after a turn, in seconds and dB. It is kept apart from `Prosody` since it gives the label away."""

    delay: float | None
    length: float | None
    loudness: float | None


@dataclass(frozen=True, slots=True)
class Turn:
    start: float
    end: float
    speaker: str | None
    text: str | None
    humorous: bool
    prosody: Prosody
    response: Response | None


@dataclass(frozen=True, slots=True)
class Listening:
    """A recording, or the `duration` seconds of it from `start`. One that could not be heard has an `error`.

    `laugh_share` is the share of the time that was laughter, and `notes` says what to be wary of.
    """

    file: str
    duration: float | None = None
    laughs: tuple[Span, ...] = ()
    turns: tuple[Turn, ...] = ()
    laughs_per_minute: float | None = None
    laugh_share: float | None = None
    applause: tuple[Span, ...] = ()
    start: float = 0.0
    notes: tuple[str, ...] = ()
    error: str | None = None

    def best_lines(self) -> list[Turn]:
        """Return the humorous turns, longest laugh first."""
        return sorted((turn for turn in self.turns if turn.humorous), key=lambda turn: -laugh_seconds(turn))

    def dry_stretches(self) -> list[Span]:
        """Return the stretches without a laugh, longest first."""
        whole = Span(self.start, self.start + (self.duration or 0))
        return sorted(without(whole, self.laughs), key=lambda stretch: -stretch.length)

    def _repr_html_(self) -> str:
        from rimshot.reports.page import render

        return render("listening.html", listening=self)


def laugh_seconds(turn: Turn) -> float:
    if turn.response is None:
        return 0.0
    return turn.response.length or 0.0


def caption_of(turn: Turn, wordless: str) -> str:
    """Return a turn's words, or else `wordless`, after its speaker's name if it has one."""
    words = turn.text or wordless
    return f"{turn.speaker}: {words}" if turn.speaker else words
