"""Speech sounds. A pronunciation is a string with one character for each."""

import re

CONSONANTS = "P B T D K G F V TH DH S Z SH ZH HH M N NG L R W Y".split()  # noqa: SIM905
VOWELS = "IY IH EY EH AE AA AO OW UH UW AH AY AW OY".split()  # noqa: SIM905
PHONES = [*CONSONANTS, *(vowel + stress for vowel in VOWELS for stress in "01")]
FIRST_SYMBOL = ord("A")

_SYMBOL = {phone: chr(FIRST_SYMBOL + number) for number, phone in enumerate(PHONES)}
_FIRST_VOWEL = chr(FIRST_SYMBOL + len(CONSONANTS))
# Split in two, these line up across words: "Arthur" with "are there", "gotcha" with "got you".
_COMPOUND = {"CH": ("T", "SH"), "JH": ("D", "ZH"), "ER0": ("AH0", "R"), "ER1": ("AH1", "R")}


def from_arpabet(transcription: str) -> str:
    """Return the pronunciation that CMUdict writes as `transcription`. Secondary stress counts as stress.

    >>> to_arpabet(from_arpabet("CH ER2 P"))
    'T SH AH1 R P'
    """
    phones = transcription.replace("2", "1").split()
    return "".join(_SYMBOL[part] for phone in phones for part in _COMPOUND.get(phone, (phone,)))


def to_arpabet(pronunciation: str) -> str:
    return " ".join(PHONES[ord(symbol) - FIRST_SYMBOL] for symbol in pronunciation)


def with_glides(pronunciation: str) -> str:
    """Add the W or Y that the mouth makes between two vowels, so that "Dewey" is "do we".

    >>> to_arpabet(with_glides(from_arpabet("D UW1 IY0")))
    'D UW1 W IY0'
    """
    spelt = re.sub(r"([UOA]W\d) (?=[AEIOU])", r"\1 W ", to_arpabet(pronunciation))
    return from_arpabet(re.sub(r"([IEAO]Y\d) (?=[AEIOU])", r"\1 Y ", spelt))


def is_vowel(phone: str) -> bool:
    return phone >= _FIRST_VOWEL


def syllable_count(pronunciation: str) -> int:
    return sum(map(is_vowel, pronunciation))
