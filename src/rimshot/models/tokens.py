"""Texts as the encoder's token numbers. Training and inference share this."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

TEXT_TOKENS = 400
CONTEXT_TOKENS = 24

_KEPT = (slice(TEXT_TOKENS), slice(CONTEXT_TOKENS))


@dataclass(frozen=True, slots=True)
class Tokens:
    """`[CLS] text [SEP] context [SEP]`; the first `text_length` ids are the first segment."""

    ids: list[int]
    text_length: int


def _encodable(text: str) -> str:
    """Replace each lone surrogate, which the tokenizer refuses, by one character, so that offsets stay right."""
    return text.encode(errors="replace").decode()


class PairTokenizer:
    """The base model's tokenizer, without the padding and truncation that its file asks for."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._start, self._separator = self._tokenizer.encode("").ids
        self.mask = "[MASK]" if self._tokenizer.token_to_id("[MASK]") else "<mask>"
        [self.mask_id] = self.ids(self.mask)

    def __call__(self, text: str, context: str = "", kept: tuple[slice, slice] = _KEPT) -> Tokens:
        """Encode a text and its context, such as a product's title. `kept` says which tokens of each are read."""
        return self._joined(self.ids(text), self.ids(context) if context else [], kept)

    def many(self, pairs: Sequence[tuple[str, str]], kept: tuple[slice, slice] = _KEPT) -> list[Tokens]:
        """Encode many pairs, on all cores."""
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        ids = {text: encoding.ids for text, encoding in zip(texts, encodings, strict=True)}
        return [self._joined(ids[text], ids[context], kept) for text, context in pairs]

    def by_word(self, words: Sequence[str]) -> tuple[Tokens, list[int]]:
        """Encode words, and return the place of each one's first token. Those past the limit are left out."""
        encoding = self._tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False)
        word_of_token = [number or 0 for number in encoding.word_ids]
        return self._placed(encoding.ids, [bisect_left(word_of_token, number) for number in range(len(words))])

    def by_character(self, text: str, starts: Sequence[int]) -> tuple[Tokens, list[int]]:
        """As `by_word`, for the words that begin at `starts` in a text."""
        encoding = self._tokenizer.encode(_encodable(text), add_special_tokens=False)
        ends = [end for _, end in encoding.offsets]
        return self._placed(encoding.ids, [bisect_left(ends, start + 1) for start in starts])

    def ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(_encodable(text), add_special_tokens=False).ids
        return ids

    def _placed(self, ids: list[int], firsts: list[int]) -> tuple[Tokens, list[int]]:
        return self._joined(ids, [], _KEPT), [1 + first for first in firsts if first < TEXT_TOKENS]

    def _joined(self, text: list[int], context: list[int], kept: tuple[slice, slice]) -> Tokens:
        kept_text, kept_context = kept
        first = [self._start, *text[kept_text], self._separator]
        second = [*context[kept_context], self._separator] if context else []
        return Tokens(first + second, len(first))
