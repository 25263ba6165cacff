"""The method of Taylor & Mazlack 2004: similar letters, then bigram and trigram checks."""

from collections.abc import Sequence

from rimshot.language.ear import Ear
from rimshot.wordplay.knock.finding import Finding, quoted
from rimshot.wordplay.knock.hearings import Hearing, hearings_of, locate

# The paper gives no floor; without one, some far-fetched spelling fits nearly any line.
_LEAST_SIMILARITY = 0.66


def find_by_letters(name: Sequence[str], line: Sequence[str], ear: Ear) -> Finding:
    """Take the sound-alikes, most similar first, until one passes both checks."""
    english = ear.english
    if (span := locate(name, line, ear)) is None:
        return Finding(0.0, 1, [], f"Step 1 failed: the last line does not hold {quoted(name)}.")

    def similarity(hearing: Hearing) -> float:
        return ear.similarity(hearing.cost, ear.say(line[hearing.start : hearing.stop]))

    def all_counted(words: Sequence[str], size: int) -> bool:
        numbers = english.numbered(words)
        return all(english.ngrams.has(numbers[at : at + size]) for at in range(len(numbers) - size + 1))

    def fits_line(hearing: Hearing) -> bool:
        heard, stop = hearing.applied(line), hearing.start + len(hearing.words)
        joins = [heard[max(0, hearing.start - 2) :][:3]] * (hearing.start > 0)
        joins += [heard[max(0, stop - 2) :][:3]] * (stop < len(heard))
        return all(all_counted(join, min(3, len(join))) for join in joins)

    similar = [
        h
        for h in sorted(hearings_of(name, line, span, ear), key=similarity, reverse=True)
        if similarity(h) >= _LEAST_SIMILARITY
    ]
    if not similar:
        return Finding(0.0, 1, [], f"Step 2 failed: no words are spelt enough like {quoted(name)}.")
    valid = [hearing for hearing in similar if all_counted(hearing.words, 2)]
    if not valid:
        return Finding(0.0, 1, [], f"Step 3 failed: no words like {quoted(name)} are known to follow one another.")
    fitting = list(filter(fits_line, valid))
    readings = [hearing.words for hearing in fitting + valid]
    if not fitting:
        return Finding(0.0, 1, readings, f"Step 4 failed: no sound-alike of {quoted(name)} is known to fit the line.")
    best = fitting[0]
    said, heard = quoted(line[best.start : best.stop]), english.written(best.applied(line))
    return Finding(similarity(best), 1, readings, f'{said} is heard as "{english.written(best.words)}": "{heard}".')
