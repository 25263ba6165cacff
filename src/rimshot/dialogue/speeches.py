"""Who says what in a script of any kind."""

import re
from collections import Counter
from collections.abc import Container, Sequence

from rimshot.dialogue.front_matter import front_matter_length
from rimshot.dialogue.labels import NOTE, as_spoken
from rimshot.dialogue.layout import (
    SCENE_HEADING,
    ScriptRow,
    bare_name,
    is_capital_cue,
    is_division,
    is_laugh_line,
    rows_of,
)
from rimshot.dialogue.screenplay import LAUGHTER, Script, Speech, is_screenplay, read_screenplay
from rimshot.dialogue.speakers import NAMED_SHARE_OF_A_SCRIPT, is_name, speakers_and_words
from rimshot.dialogue.timestamps import without_timestamps
from rimshot.files.documents.paragraph import HEADING, Paragraph

# A row's speaker, if it names one, and its words.
Label = tuple[str | None, str]

SECTION_BREAK = "\ue001"

# A line this long that ends no sentence was wrapped.
_FULL_LINE = 55
_MOST_ROWS_IN_A_TURN = 8
_ENDS_SENTENCE = re.compile(r"[.?!…:)\]\"”’♪]$")
# Word's bullet is a private character of the Symbol font.
_BULLET = re.compile(r"[•·◦▪\uf0a7\uf0b7]\s*")
_ENTRANCE = re.compile(r"(?:Enter|Re-enter|Exit) (?P<who>[^,?!]+?)(?:(?:,| and | with )[^?!]*)?\.?")
_DEED_IN_ASTERISKS = re.compile(r"\*(?P<who>\w+) [^*]+\*")


def script_in(paragraphs: Sequence[Paragraph]) -> Script:
    """Return the speeches of a screenplay or of lines like "Ana: Hi". Within one, a line break parts two lines."""
    rows, title_rows = _body_of(paragraphs)
    labels = speakers_and_words([row.text for row in rows])
    labelled = sum(bool(speaker) and not is_division(row) for row, (speaker, _) in zip(rows, labels, strict=True))
    if is_screenplay(rows, labelled):
        script = read_screenplay(rows)
    else:
        script = _labelled_script(rows, labels)
        script.is_running_text = not _is_dialogue(rows, labels)
    script.unspoken += title_rows
    return script


def lines_of(speech: Speech) -> list[str]:
    """Return a speech's lines without stage directions, which cannot reach beyond it."""
    lines = (" ".join(line.split()) for line in NOTE.sub(" ", speech.text).splitlines())
    return [line for line in lines if line]


def running_text(paragraphs: Sequence[Paragraph], is_wrapped: bool) -> tuple[str, int]:
    """Return a talk's text, and the number of rows in its title and headings, which are left out.

    `is_wrapped` says that a sentence may run on into the next paragraph, as in plain text.
    """
    rows, unspoken = _body_of(paragraphs)
    pieces = []
    for row in rows:
        bullet = _BULLET.match(row.text)
        if _is_heading(row):
            unspoken += 1
            pieces.append(f"\n{SECTION_BREAK}\n")
        elif bullet:
            pieces.append(f"\n\n{row.text[bullet.end() :]}")
        elif row.spaced or not (is_wrapped or row.continues):
            pieces.append(f"\n\n{row.text}")
        else:
            pieces.append(f"\n{row.text}")
    return "".join(pieces), unspoken


def _body_of(paragraphs: Sequence[Paragraph]) -> tuple[list[ScriptRow], int]:
    """Return the rows after the front matter, and the number in it."""
    rows = without_timestamps(rows_of(paragraphs))
    length = front_matter_length(rows)
    return rows[length:], length


def _is_heading(row: ScriptRow) -> bool:
    """A sentence in large type is still spoken, and so is a paragraph that Markdown's "---" underlines."""
    return row.style == HEADING and not row.continues and not (row.text.endswith(".") and len(row.text.split()) > 3)


def _is_dialogue(rows: Sequence[ScriptRow], labels: Sequence[Label]) -> bool:
    """Tell a script from a talk that quotes someone, or ends in an interview."""
    speakers = [
        speaker
        for row, (speaker, _) in zip(rows, labels, strict=True)
        if speaker or (re.search(r"\w", NOTE.sub("", row.text)) and not _is_heading(row) and not is_division(row))
    ]
    names = [speaker for speaker in speakers if speaker]
    if len(names) >= NAMED_SHARE_OF_A_SCRIPT * len(speakers):
        return True
    # Long speeches are wrapped over many rows.
    openings = [speaker for row, (speaker, _) in zip(rows, labels, strict=True) if row.spaced or speaker]
    are_paragraphs_named = len(names) > len(openings) / 2 and any(row.spaced for row in rows)
    are_turns_short = len(speakers) <= _MOST_ROWS_IN_A_TURN * len(names)
    # "Translator: ..." above a talk is no speaker, and never comes back.
    first_names = set(filter(None, speakers[:_MOST_ROWS_IN_A_TURN]))
    comes_back = any(names.count(name) > 1 for name in first_names)
    is_one_exchange = len(names) == len(set(names)) and are_turns_short
    is_exchange = (comes_back and (are_turns_short or are_paragraphs_named)) or (first_names and is_one_exchange)
    return len(set(names)) > 1 and bool(is_exchange)


def _labelled_script(rows: Sequence[ScriptRow], labels: Sequence[Label]) -> Script:
    """A row without a name goes on with the speaker before, as far as the next heading or paragraph of action."""
    cast = Counter(speaker.casefold() for speaker, _ in labels if speaker)
    has_scenes = any(SCENE_HEADING.match(row.text) for row in rows)
    script = Script([Speech(None)])
    for at, (row, (speaker, words)) in enumerate(zip(rows, labels, strict=True)):
        speech = script.speeches[-1]
        # "Episode 1: The Lift" is a heading, and "Ana: Up?" is a line in large type or above Markdown's "---".
        is_underlined = at + 1 < len(rows) and rows[at + 1].continues
        is_line = speaker is not None and (cast[speaker.casefold()] > 1 or is_underlined or words.endswith((".", "?")))
        if is_laugh_line(row.text):
            speech.pieces.append(f"\n{LAUGHTER}\n")
        elif is_division(row) or (_is_heading(row) and not is_line) or (at == 0 and _has_title(rows, labels)):
            script.unspoken += 1
            script.speeches.append(Speech(None))
        elif speaker:
            # A mark before the name answers the line before.
            speech.pieces += [f"\n{note}" for note in NOTE.findall(row.text.partition(speaker)[0])]
            script.speeches.append(Speech(speaker, [as_spoken(words)]))
        elif _is_name_above_speech(rows, labels, at):
            script.speeches.append(Speech(bare_name(row.text)))
        elif at and _is_wrapped(rows[at - 1], row):
            speech.pieces.append(row.text)
        elif _is_stage_direction(row, cast):
            script.unspoken += 1
        elif not row.spaced:
            speech.pieces.append(f"\n{row.text}")
        elif any(speech.pieces) and _may_be_action(row, cast, has_scenes):
            script.speeches.append(Speech(None, [row.text]))
        else:
            speech.pieces.append(f"\n\n{row.text}")
    return script


def _has_title(rows: Sequence[ScriptRow], labels: Sequence[Label]) -> bool:
    """Tell whether a script of labelled lines opens with a few words in capitals that are set apart."""
    first = rows[0].text
    if labels[0][0] or len(rows) < 2 or not any(speaker for speaker, _ in labels):
        return False
    is_set_apart = rows[1].spaced or (labels[1][0] is not None and " " in first)
    return is_set_apart and is_name(first) and not _ENDS_SENTENCE.search(first)


def _is_stage_direction(row: ScriptRow, cast: Container[str]) -> bool:
    """Tell whether a row is like "Exit BEN." or "*Ben walks in*", which need no brackets."""
    direction = _ENTRANCE.fullmatch(row.text) or _DEED_IN_ASTERISKS.fullmatch(row.text)
    return row.text.startswith("Exeunt") or (direction is not None and direction["who"].casefold() in cast)


def _may_be_action(row: ScriptRow, cast: Container[str], has_scenes: bool) -> bool:
    """Tell whether a paragraph is like "Ben walks in". It is kept, but as nobody's."""
    if not re.search(r"\w", NOTE.sub("", row.text)):
        return False
    deed = re.match(r"(\w+) [a-z]{2,}s\b", row.text)
    return has_scenes or (deed is not None and deed[1].casefold() in cast)


def _is_name_above_speech(rows: Sequence[ScriptRow], labels: Sequence[Label], at: int) -> bool:
    """Tell whether a row is a screenplay's cue that strayed into a script of labelled lines."""
    if at + 1 == len(rows) or labels[at + 1][0] or rows[at + 1].spaced or not is_capital_cue(rows[at].text):
        return False
    return at == 0 or rows[at].spaced or _ENDS_SENTENCE.search(rows[at - 1].text) is not None


def _is_wrapped(before: ScriptRow, row: ScriptRow) -> bool:
    if row.spaced or "♪" in before.text + row.text:
        return False
    if row.continues or row.indent > before.indent + 1:
        return True
    return not _ENDS_SENTENCE.search(before.text) and (row.text[0].islower() or len(before.text) >= _FULL_LINE)
