"""What `listen` returns. Times are seconds from the start of the file, and what cannot be measured is None."""

from dataclasses import dataclass

from rimshot.dialogue.events import Span, without


@dataclass(frozen=True, slots=True)
class Prosody:
    """A turn's delivery: the 13 features of Purandare & Litman 2006, then four more.

    Pitch is over the voiced 10 ms frames. Loudness is in dB above one step of 16-bit audio, and ignores silence.

    Attributes:
        f0_mean: The mean pitch, in Hz.
        f0_max: The highest pitch.
        f0_min: The lowest pitch.
        f0_range: The highest less the lowest.
        f0_std: The standard deviation of pitch.
        rms_mean: The mean loudness, in dB.
        rms_max: The highest loudness.
        rms_min: The lowest loudness.
        rms_range: The highest less the lowest.
        rms_std: The standard deviation of loudness.
        duration: The turn's length, in seconds.
        internal_silence: The share of frames without pitch.
        tempo: Syllables a second, for English only.
        words: The number of words.
        f0_range_semitones: The range of pitch from its 10th to its 90th percentile.
        pause_before: The seconds since the last turn, laugh or applause.
        pause_before_last_phrase: The seconds of the last pause inside the turn.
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
    """The laugh after a turn. It is kept apart from `Prosody` since it gives the label away.

    Attributes:
        delay: The seconds from the turn's end to the laugh.
        length: The laugh's length, in seconds.
        loudness: Its mean loudness, in dB.
    """

    delay: float | None
    length: float | None
    loudness: float | None


@dataclass(frozen=True, slots=True)
class Turn:
    """What one speaker says up to a pause, a laugh or another speaker.

    Attributes:
        start: When it starts, in seconds from the start of the file.
        end: When it ends.
        speaker: Who speaks, if anything names them.
        text: The words, if they were transcribed or given.
        humorous: Whether a laugh follows it.
        prosody: How it was delivered.
        response: The laugh, if there is one.
    """

    start: float
    end: float
    speaker: str | None
    text: str | None
    humorous: bool
    prosody: Prosody
    response: Response | None


@dataclass(frozen=True, slots=True)
class Listening:
    """What `listen` found in a recording.

    Attributes:
        file: The recording's path.
        duration: The seconds that were analysed.
        laughs: Each laugh's `start` and `end`, in seconds from the start of the file.
        turns: The turns, in order.
        laughs_per_minute: The rate of laughs.
        laugh_share: The share of the time that was laughter.
        applause: The `start` and `end` of each round of applause.
        start: The second of the file at which analysis began.
        notes: What to be wary of, such as a file that is cut off.
        error: Why the recording could not be analysed, or None.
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
