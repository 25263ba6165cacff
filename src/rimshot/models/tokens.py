"""Texts as the encoder's token numbers. Training and inference share this."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

TEXT_TOKENS = 400
CONTEXT_TOKENS = 24


@dataclass(frozen=True, slots=True)
class Tokens:
    """`[CLS] text [SEP] context [SEP]`; the first `text_length` ids are the first segment."""

    ids: list[int]
    text_length: int


class PairTokenizer:
    """The base model's tokenizer, without the padding and truncation that its file asks for."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._start, self._separator = self._tokenizer.encode("").ids

    def __call__(self, text: str, context: str = "") -> Tokens:
        """Encode a text and the opening of its context, such as a product's title."""
        first = [self._start, *self._ids(text)[:TEXT_TOKENS], self._separator]
        second = [*self._ids(context)[:CONTEXT_TOKENS], self._separator] if context else []
        return Tokens(first + second, len(first))

    def by_word(self, words: Sequence[str]) -> tuple[Tokens, list[int]]:
        """Encode words, and return the place of each one's first token. Those past the limit are left out."""
        encoding = self._tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False)
        ids, owners = (
            [self._start, *encoding.ids[:TEXT_TOKENS], self._separator],
            [owner or 0 for owner in encoding.word_ids],
        )
        firsts = (bisect_left(owners, number) for number in range(len(words)))
        return Tokens(ids, len(ids)), [1 + first for first in firsts if first < TEXT_TOKENS]

    def _ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids
