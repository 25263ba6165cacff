"""The method of Taylor & Mazlack 2004: similar letters, then bigram and trigram checks."""

from collections.abc import Sequence

from rimshot.language.english import English
from rimshot.language.sound_matcher import SoundMatcher
from rimshot.wordplay.knock.finding import Finding, quoted
from rimshot.wordplay.knock.readings import Reading, locate, readings_of

# The paper gives no floor; without one, some far-fetched spelling fits nearly any line.
_LEAST_SIMILARITY = 0.66


def find_by_letters(name: Sequence[str], line: Sequence[str], matcher: SoundMatcher) -> Finding:
    """Take the sound-alikes, most similar first, until one passes both checks."""
    english = matcher.english
    span = locate(name, line, english)
    if span is None:
        return Finding(0.0, 1, [], f"Step 1 failed: the last line does not hold {quoted(name)}.")

    def similarity(reading: Reading) -> float:
        return matcher.similarity(reading.cost, matcher.say(line[reading.start : reading.stop]))

    readings = sorted(readings_of(name, line, span, matcher), key=similarity, reverse=True)
    similar = [reading for reading in readings if similarity(reading) >= _LEAST_SIMILARITY]
    if not similar:
        return Finding(0.0, 1, [], f"Step 2 failed: no words are spelt enough like {quoted(name)}.")
    valid = [reading for reading in similar if _all_counted(reading.words, 2, english)]
    if not valid:
        return Finding(0.0, 1, [], f"Step 3 failed: no words like {quoted(name)} are known to follow one another.")
    fitting = [reading for reading in valid if _fits_line(reading, line, english)]
    listed = [reading.words for reading in fitting + valid]
    if not fitting:
        return Finding(0.0, 1, listed, f"Step 4 failed: no sound-alike of {quoted(name)} is known to fit the line.")
    best = fitting[0]
    said = quoted(line[best.start : best.stop])
    heard = english.written(best.applied(line))
    return Finding(similarity(best), 1, listed, f'{said} is heard as "{english.written(best.words)}": "{heard}".')


def _all_counted(words: Sequence[str], size: int, english: English) -> bool:
    """Tell whether every `size` words in a row are among the n-grams."""
    numbers = english.numbered(words)
    return all(english.ngrams.has(numbers[at : at + size]) for at in range(len(numbers) - size + 1))


def _fits_line(reading: Reading, line: Sequence[str], english: English) -> bool:
    """Check the three words, or two in a short line, at each place where the reading joins the rest."""
    heard = reading.applied(line)
    for place in (reading.start, reading.start + len(reading.words)):
        if 0 < place < len(heard):
            first = max(0, place - 2)
            joint = heard[first : first + 3]
            if not _all_counted(joint, len(joint), english):
                return False
    return True
