"""Weighing whether words are English, however badly spelt."""

from collections.abc import Iterable

from rimshot.language.english import English

# Common words of other languages in Latin letters, without accents, that are not common in English.
_FOREIGN = frozenset(
    """
    el la los las un una unos del de que es esta este esto estos para por con como cual cuanto cuantos
    cuando donde tiene tienen puede puedo viene sirve funciona muy pero si se su sus mi le lo en y hola
    gracias quiero necesito producto trae hace tambien usar talla cuenta incluye os um uma nao sim voce tem
    ele ela isso esse essa qual quanto pode vem da dos das na em ou meu minha les des du une est et ce cet
    cette ces je il elle nous vous ne pas pour avec sur dans qui quel quelle c'est peut ca au aux bonjour
    merci sont combien der dem ein eine einen ist sind und nicht ich sie mit fur auf auch wie wird kann gibt
    zu von bei oder dieses diese dieser mein meine wo welche habe hallo danke passt di che questo questa
    sono gli della anche puo ciao grazie het een niet voor ik dit deze ook zijn kunnen och att det ar jag
    inte har som av ikke og er til jeg czy nie jest jak tego bu bir ve mu icin ile nasil urun ini itu apakah
    yang untuk dengan tidak bisa ada berapa ang ng ba ito mga sa po hai kya yeh nahi ka ki ke ko kaise khong
    nay cua duoc
    """.split()  # noqa: SIM905
)


def is_english(words: Iterable[str], english: English) -> bool:
    """Tell whether the evidence of lower-case words adds up to English."""
    return sum(english_evidence(word, is_known=english.is_word(word), has_known_stem=False) for word in words) > 0


def english_evidence(word: str, *, is_known: bool, has_known_stem: bool) -> float:
    """Return what a word adds to the case that its text is English. A text needs a positive total.

    >>> english_evidence("blender", is_known=True, has_known_stem=True)
    1.0
    >>> english_evidence("funciona", is_known=True, has_known_stem=True)
    -2.0
    """
    if not word.isascii():
        return -max(2.0, len(word) / 2)  # some scripts put no spaces between words
    if word in _FOREIGN:
        return -1.0 if len(word) < 3 else -2.0
    if not word.replace("'", "").isalpha():
        return 0.0
    if is_known:
        return 1.0 if len(word) > 2 else 0.5
    return -0.25 if has_known_stem else -0.75
