"""Words for stretches of speech, from Whisper run on short windows that hold nothing else."""

import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from rimshot.dialogue.events import Span, Word
from rimshot.dialogue.labels import without_notes
from rimshot.errors import RimshotError
from rimshot.speech.audio import RATE, Samples, Track
from rimshot.speech.segments import split_at_pauses
from rimshot.speech.whisper import whisper_folder

_WINDOW_SPEECH = 13.0
_WINDOW_FRAMES = 1500
_FULL_FRAMES = 3000
_BEAM = 4
_LEAD = 0.25
_SPACER = 0.25
_FEWEST_TOKENS_PER_SECOND = 1.8
_MOST_TOKENS_PER_SECOND = 9
_REPETITIVE = 2.0
_DOUBTFUL = -0.9


class Transcriber:
    def __init__(self, size: str, language: str, cores: int) -> None:
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer
        from faster_whisper.transcribe import get_suppressed_tokens

        self._cores = cores
        folder = whisper_folder(size)
        try:
            self._model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=1, num_workers=cores)
        except MemoryError:
            raise
        except Exception as error:  # neither CTranslate2 nor tokenizers has an error class of its own
            remedy = "Copy it again." if folder == Path(size) else "Delete that folder and run again."
            raise RimshotError(f"The Whisper model in {folder} cannot be loaded ({error}).", remedy) from error
        if language not in self._model.supported_languages:
            raise RimshotError(f"Whisper {size} has no language {language}. Give a code such as en, de or es.")
        self._tokenizer = Tokenizer(self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", language)
        self._suppressed = list(get_suppressed_tokens(self._tokenizer, (-1,)) or ())

    def words(self, track: Track, speech: Sequence[Span], done: Callable[[float], None]) -> list[Word]:
        """Return the words of the `speech` spans, each timed inside one of them. `done` gets the share so far."""
        windows = split_at_pauses(_sliced(speech), lambda group: _packed_length(group) <= _WINDOW_SPEECH)
        words = []
        with ThreadPoolExecutor(self._cores) as threads:
            for number, found in enumerate(threads.map(lambda window: self._window(track, window), windows), 1):
                words += found
                done(number / len(windows))
        return words

    def _window(self, track: Track, spans: Sequence[Span]) -> list[Word]:
        """Pack the spans together, with long pauses and laughs cut out, and map the words' times back."""
        parts: list[Samples] = []
        packed: list[float] = []
        earlier_end = 0.0
        for span, stop in zip(spans, _stops(spans), strict=True):
            offset = sum(map(len, parts)) / RATE
            start = max(span.start - _LEAD, earlier_end)
            packed += [offset + span.start - start, offset + span.end - start]
            earlier_end = span.end
            parts.append(track.read(round(start * RATE), round(stop * RATE)))
            if stop > span.end:
                parts.append(np.zeros(round(_SPACER * RATE), np.float32))
        samples = np.concatenate(parts)
        words = self._decode(samples * (0.5 / (np.abs(samples).max() + 1e-9)))
        starts = np.array(packed[::2])
        ends = np.array(packed[1::2])
        timed = []
        for text, time in words:
            nearest = int(np.maximum(starts - time, time - ends).argmin())
            timed.append(
                Word(text, spans[nearest].start + float(np.clip(time - starts[nearest], 0, spans[nearest].length)))
            )
        return timed

    def _decode(self, samples: Samples) -> list[tuple[str, float]]:
        """A short window is fast, but Whisper was trained on full ones: a doubtful answer is asked for again."""
        model = self._model
        tokenizer = self._tokenizer
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        most = round(_MOST_TOKENS_PER_SECOND * len(samples) / RATE) + 8
        for frames in (_WINDOW_FRAMES, _FULL_FRAMES):
            features = model.feature_extractor(np.pad(samples, (0, frames * 160 - len(samples))))[:, :frames]
            encoded = model.encode(features)
            [result] = model.model.generate(
                encoded,
                [prompt],
                beam_size=_BEAM,
                max_length=2 * (most + len(prompt)),
                suppress_tokens=self._suppressed,
                return_scores=True,
            )
            tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
            text = tokenizer.decode(tokens).encode()
            is_looping = len(tokens) >= most or len(text) > _REPETITIVE * len(zlib.compress(text))
            stopped_early = len(tokens) < _FEWEST_TOKENS_PER_SECOND * (len(samples) / RATE - 2)
            if not is_looping and not stopped_early and not _repeats(tokens) and result.scores[0] > _DOUBTFUL:
                break
        if not tokens or len(tokens) >= most or not without_notes(text.decode()):
            return []
        [aligned] = model.find_alignment(tokenizer, [tokens], encoded, max(len(samples) // 160, 16))
        words: list[tuple[str, float]] = []
        for piece in aligned:
            if words and not piece["word"].startswith(" ") and piece["word"].isascii():
                words[-1] = words[-1][0] + piece["word"], words[-1][1]
            elif piece["word"].strip():
                # Whisper starts a word at the pause before it, so its end is the better guide.
                words.append((piece["word"].strip(), max((piece["start"] + piece["end"]) / 2, piece["end"] - 0.15)))
        return words


def _repeats(tokens: Sequence[int], length: int = 5) -> bool:
    runs = [tuple(tokens[at : at + length]) for at in range(len(tokens) - length + 1)]
    return len(set(runs)) < len(runs)


def _stops(spans: Sequence[Span]) -> list[float]:
    """A short pause is kept as it sounds, since the next span's lead-in covers it."""
    gaps = [later.start - span.end for span, later in pairwise(spans)]
    return [span.end + (_LEAD if gap > 2 * _LEAD else 0) for span, gap in zip(spans, [*gaps, np.inf], strict=True)]


def _packed_length(spans: Sequence[Span]) -> float:
    length = 0.0
    for span, stop in zip(spans, _stops(spans), strict=True):
        tail = _LEAD + _SPACER if stop > span.end else 0.0
        length += span.length + _LEAD + tail
    return length


def _sliced(speech: Sequence[Span]) -> list[Span]:
    """Cut speech that has no pause for longer than a window."""
    edges = (np.linspace(span.start, span.end, int(span.length / (_WINDOW_SPEECH - 1)) + 2).tolist() for span in speech)
    return [Span(*times[at : at + 2]) for times in edges for at in range(len(times) - 1)]


@lru_cache(maxsize=1)
def load_transcriber(size: str, language: str, cores: int) -> Transcriber:
    return Transcriber(size, language, cores)
