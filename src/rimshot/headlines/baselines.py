"""The two systems of Weller, Fulda & Seppi 2020, as sources of choices."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from rimshot.headlines.choosing import Choice, grammar_of, seeded
from rimshot.headlines.model import RewriteModel
from rimshot.headlines.policy import EditPolicy
from rimshot.headlines.seq2seq.network import TOKEN, Translator, tokens_of
from rimshot.headlines.slots import Slot, shared_ends
from rimshot.language.english import English
from rimshot.language.grammar import tags_of

_COMMON_WORDS = 12_000
_TRIES_EACH = 6
_TRANSLATIONS_EACH = 2


@lru_cache(maxsize=32)
def _words_tagged(tag: str, english: English) -> list[str]:
    """Return the common words that can have a Penn tag."""
    common = [word for word, number in english.numbers.items() if number < _COMMON_WORDS]
    ordinary = [word for word in common if word.isalpha() and not english.is_proper_word(word)]
    return [
        word for word in ordinary if english.is_content_word(word) and english.senses(word) and tag in tags_of(word)
    ]


def random_choices(model: RewriteModel, slots: Sequence[Slot], n: int, seed: int) -> Iterator[Choice]:
    """Swap a noun, verb or adjective for any word of the same part of speech and form."""
    random = seeded(seed, slots[0].headline)
    grammar_in = cache(lambda slot: grammar_of(slot, model.proposals(slot), model))
    for _ in range(_TRIES_EACH * n):
        slot = slots[int(random.integers(len(slots)))]
        grammar = grammar_in(slot)
        pool = _words_tagged(grammar.tag, model.english) if grammar.tag.startswith(("NN", "VB", "JJ")) else []
        if not pool:
            continue
        word = pool[random.integers(len(pool))]
        policy = EditPolicy(slot, grammar.tag, model.english, is_name=grammar.is_name)
        if word != slot.text.lower() and policy.allows([word]):
            yield Choice(slot, word)


def translated_choices(
    translator: Translator, slots: Sequence[Slot], n: int, seed: int, english: English
) -> Iterator[Choice]:
    """Yield the likeliest translation and then sampled ones, where they change only what is in `slots`."""
    headline = slots[0].headline
    random = seeded(seed, headline)
    spans = [token.span() for token in TOKEN.finditer(headline)]
    source = [tokens_of(headline[start:end])[0] for start, end in spans]

    def is_open(place: int) -> bool:
        return any(slot.start <= place < slot.end for slot in slots)

    for attempt in range(_TRANSLATIONS_EACH * n):
        target = translator.translate(source, random if attempt else None)
        same_first, same_last = shared_ends(source, target)
        old_spans = spans[same_first : len(spans) - same_last]
        new_words = target[same_first : len(target) - same_last]
        if not old_spans or not new_words:
            continue
        if all(word.isalpha() for word in new_words) and all(is_open(start) for start, _ in old_spans):
            changed = Slot(headline, old_spans[0][0], old_spans[-1][1])
            tag = "NN" if tags_of(changed.text.lower()) & {"NN", "NNS"} else "VB"
            if EditPolicy(changed, tag, english, is_name=True).allows(new_words):
                yield Choice(changed, " ".join(new_words))
