"""The two systems of Weller, Fulda & Seppi 2020, as sources of choices."""

from collections.abc import Iterator, Sequence
from functools import cache

from rimshot.headlines.choosing import Choice, fit_of, seeded
from rimshot.headlines.manners import Manners
from rimshot.headlines.networks import Networks
from rimshot.headlines.seq2seq.network import TOKEN, Translator, tokens_of
from rimshot.headlines.slots import Slot, shared_ends
from rimshot.language.english import english
from rimshot.language.grammar import tags_of

_COMMON_WORDS = 12_000
_TRIES_EACH = 6
_TRANSLATIONS_EACH = 2


@cache
def _words_tagged(tag: str) -> list[str]:
    words = english()
    common = (word for word, number in words.numbers.items() if number < _COMMON_WORDS and not words.is_proper[number])
    return [
        word
        for word in common
        if word.isalpha() and words.is_content_word(word) and words.senses(word) and tag in tags_of(word)
    ]


def random_choices(networks: Networks, slots: Sequence[Slot], n: int, seed: int) -> Iterator[Choice]:
    """Swap a noun, verb or adjective for any word of the same part of speech and form."""
    random = seeded(seed, slots[0].headline)
    fit_in = cache(lambda slot: fit_of(slot, networks.proposals(slot), networks))
    for _ in range(_TRIES_EACH * n):
        slot = slots[int(random.integers(len(slots)))]
        fit = fit_in(slot)
        if fit.tag[:2] in ("NN", "VB", "JJ"):
            pool = _words_tagged(fit.tag)
            word = pool[random.integers(len(pool))]
            if word != slot.text.lower() and Manners(slot, fit.tag, is_name=fit.is_name).allow([word]):
                yield Choice(slot, word)


def translated_choices(translator: Translator, slots: Sequence[Slot], n: int, seed: int) -> Iterator[Choice]:
    """Yield the likeliest translation and then sampled ones, where they change only what is in `slots`."""
    headline = slots[0].headline
    spans, random = [token.span() for token in TOKEN.finditer(headline)], seeded(seed, headline)
    source = [tokens_of(headline[start:end])[0] for start, end in spans]
    for attempt in range(_TRANSLATIONS_EACH * n):
        target = translator.translate(source, random if attempt else None)
        first, last = shared_ends(source, target)
        old, new = spans[first : len(spans) - last], target[first : len(target) - last]
        if old and new and all(word.isalpha() for word in new):
            slot = Slot(headline, old[0][0], old[-1][1])
            is_open = all(any(s.start <= start < s.end for s in slots) for start, _ in old)
            tag = "NN" if tags_of(slot.text.lower()) & {"NN", "NNS"} else "VB"
            if is_open and Manners(slot, tag, is_name=True).allow(new):
                yield Choice(slot, " ".join(new))
