"""Reading a script that has each name above its speech, by its styles, its indents or Fountain's rules."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median

from rimshot.dialogue.labels import as_spoken
from rimshot.dialogue.layout import (
    DIALOGUE,
    SCENE_HEADING,
    UNNAMED,
    ScriptRow,
    bare_name,
    is_division,
    is_laugh_line,
    name_in_cue,
)
from rimshot.dialogue.speakers import is_in_capitals, is_name, speaker_and_words
from rimshot.files.documents.paragraph import HEADING

LAUGHTER = "(Laughter)"

# Indents that differ by less are the same.
_INDENT_STEP = 2.5
_MOST_ROWS_IN_A_SPEECH = 6
_CUE_STYLE = re.compile(r"character(?: name| cue)?|speaker")
_SPEECH_STYLE = re.compile(r"dialog(?:ue)?|parenthetical|lyrics?|singing")
_UNSPOKEN_STYLE = re.compile(
    r"action|scene.?heading|slug.?line|transition|shot|cast list|(?:new|end of) act|stage dir.*"
)
# Fountain forces action, a scene's heading, a transition or a synopsis by these.
_FORCED_UNSPOKEN = re.compile(r"!|\.(?=\w)|>(?!>)|=")
_BONEYARD = re.compile(r"/\*(?:(?!/\*).)*?\*/", re.DOTALL)
_EMPHASIS = re.compile(r"(?<![\w*\\])(\*{1,3}|_)(?=[^\s*_])([^*_]{1,500})(?<=\S)\1(?![\w*])")
_SENTENCE_END = re.compile(r"[.?!…)\]\"”-]$")
# A cue that is no name in the usual way, such as "???".
_ODD_NAME = re.compile(r"(?!\d+$).{0,60}[^.!,:…-]")
_PAGE_NUMBER = re.compile(r"\d{1,3}[A-Z]?\.?")


@dataclass(slots=True)
class Speech:
    """What one speaker says until the next, with its stage directions and laugh marks still in it."""

    speaker: str | None
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.pieces)


@dataclass(slots=True)
class Script:
    """`unspoken` counts the rows of headings and action. Running text, such as a talk, names few speakers or none."""

    speeches: list[Speech] = field(default_factory=list)
    unspoken: int = 0
    is_running_text: bool = False


def is_screenplay(rows: Sequence[ScriptRow], labelled: int) -> bool:
    """`labelled` is the number of rows like "Ana: Hi", which speak for the other kind of script."""
    if any(_CUE_STYLE.fullmatch(row.style) for row in rows):
        return True
    cues = _clear_cues(rows)
    names = [bare_name(rows[at].text) for at in cues]
    if len(names) <= labelled:
        return False
    if any(map(_opens_scene, rows)) or len(names) > len(set(names)) > 1:
        return True
    if all(rows[at].indent > rows[at + 1].indent + _INDENT_STEP and not rows[at + 1].spaced for at in cues):
        return True
    # With no name that comes back, they might be the headings of a talk.
    is_monologue = len(names) > 2 and len(set(names)) == 1
    is_brief = len(rows) <= _MOST_ROWS_IN_A_SPEECH * len(names) and all(row.style != HEADING for row in rows)
    blocks = 1 + sum(row.spaced for row in rows[1:])
    is_most = len(names) >= (blocks / 2 if all(map(is_in_capitals, names)) else max(2, blocks))
    return is_monologue or (is_brief and is_most)


def read_screenplay(rows: Sequence[ScriptRow]) -> Script:
    return _ScreenplayReader(_without_markup(rows)).read()


def _opens_scene(row: ScriptRow) -> bool:
    is_forced = row.text.isupper() and re.match(r"\.\w", row.text) is not None
    return is_forced or SCENE_HEADING.match(row.text) is not None


def _clear_cues(rows: Sequence[ScriptRow]) -> list[int]:
    """Return the rows that are names above a speech, as far as that shows without knowing the layout."""
    names = {at: name for at, name in enumerate(map(_possible_cue, rows[:-1])) if name}
    counts = Counter(names.values())
    cues: list[int] = []
    for at, name in names.items():
        if is_division(rows[at + 1]) or (cues and cues[-1] == at - 1):
            continue
        opens_block = at == 0 or rows[at].spaced
        is_capital = is_in_capitals(name) and (not name.endswith(".") or (opens_block and counts[name] > 1))
        is_above_speech = opens_block and not rows[at + 1].spaced and not rows[at + 1].text[0].islower()
        is_title_case = is_name(name) and not name.endswith((".", ",")) and (counts[name] > 1 or is_above_speech)
        if is_capital or is_title_case or rows[at].text.startswith("@"):
            cues.append(at)
    return cues


def _first_words(rows: Sequence[ScriptRow], cue: int) -> ScriptRow | None:
    """Return the row that opens a speech, after any parenthetical."""
    return next((row for row in rows[cue + 1 : cue + 5] if row.text[0] != "(" and row.text[-1] != ")"), None)


def _possible_cue(row: ScriptRow) -> str | None:
    """A name with a colon is left to the other kind of script."""
    return None if is_division(row) or row.text.endswith(":") else name_in_cue(row.text)


def _without_markup(rows: Sequence[ScriptRow]) -> list[ScriptRow]:
    """Drop Fountain's emphasis and the passages that it comments out."""
    text = "\n".join(row.text for row in rows)
    texts = _BONEYARD.sub(lambda passage: "\n" * passage[0].count("\n"), text).split("\n")
    kept = []
    spaced = False
    for row, text in zip(rows, texts, strict=True):
        spaced = spaced or row.spaced
        if text.strip():
            plain = text if is_laugh_line(text) else _EMPHASIS.sub(r"\2", text)
            kept.append(replace(row, text=plain.strip().removeprefix("~"), spaced=spaced))
            spaced = False
    return kept


class _ScreenplayReader:
    def __init__(self, rows: Sequence[ScriptRow]) -> None:
        self._rows = rows
        self._script = Script()
        self._margin = min((row.indent for row in rows), default=0.0)
        cues = _clear_cues(rows)
        # Where names are indented, capitals at the margin are action.
        indented_cues = [at for at in cues if rows[at].indent > self._margin + _INDENT_STEP]
        self._has_indented_cues = len(indented_cues) >= len(cues) / 3
        if self._has_indented_cues:
            cues = indented_cues
        openings = list(filter(None, (_first_words(rows, at) for at in cues)))
        self._usual_indent = median(row.indent for row in openings) if openings else self._margin
        self._is_indented = self._usual_indent > self._margin + _INDENT_STEP
        self._has_scenes = any(_opens_scene(row) or _UNSPOKEN_STYLE.fullmatch(row.style) for row in rows)
        # In a loose layout an empty line follows each name, and in a dense one none comes before it.
        self._is_loose = sum(rows[at + 1].spaced for at in cues) > len(cues) / 2
        self._is_dense = sum(rows[at].spaced or at == 0 for at in cues) <= len(cues) / 2
        self._cast = {bare_name(rows[at].text).casefold() for at in cues if rows[at].spaced or at == 0}
        # The speech that is under way, and the indent of its words once it has any.
        self._speech: Speech | None = None
        self._indent: float | None = None

    def read(self) -> Script:
        for at, row in enumerate(self._rows):
            if row.spaced and is_laugh_line(row.text) and self._indent is not None:
                self._script.speeches[-1].pieces.append(LAUGHTER)
            elif self._is_cue(at):
                self._begin(bare_name(row.text).removesuffix("." if row.text.count(".") == 1 else ""))
            elif self._is_page_number(row):
                continue
            elif not self._read_label(row):
                self._read_row(at)
        return self._script

    def _begin(self, speaker: str | None) -> None:
        last = self._script.speeches[-1] if self._script.speeches else None
        if last and last.speaker == speaker and last.pieces[-1:] == ["(MORE)"]:
            self._speech = last  # it goes on from the page before
        else:
            self._speech = Speech(speaker)
            self._script.speeches.append(self._speech)
        self._indent = None

    def _add(self, row: ScriptRow, words: str) -> None:
        if self._speech is None:
            self._begin(None)
        speech = self._script.speeches[-1]
        speech.pieces.append(as_spoken(words) if speech.speaker else words)
        if self._indent is None:
            # A parenthetical may be wrapped, and stands deeper than the words.
            opening = " ".join(speech.pieces[-_MOST_ROWS_IN_A_SPEECH:]).rpartition("(MORE)")[2].lstrip()
            if re.fullmatch(r"(?:\([^()]*\)\s*)*(?:\([^()]*)?", opening) is None:
                self._indent = row.indent

    def _read_row(self, at: int) -> None:
        row = self._rows[at]
        if self._goes_on(at):
            self._add(row, row.text)
        elif row.text.upper() == "(MORE)" and self._speech:
            self._speech.pieces.append("(MORE)")
        elif is_laugh_line(row.text) and self._script.speeches:
            self._script.speeches[-1].pieces.append(LAUGHTER)
        elif self._may_be_spoken(row):
            self._begin(None)
            self._add(row, row.text)
        else:
            self._speech = None
            self._script.unspoken += 1

    def _read_label(self, row: ScriptRow) -> bool:
        """Read a row like "BEN: Hi" that strayed into a screenplay."""
        speaker, words = speaker_and_words(row.text)
        if not speaker or is_division(row) or _SPEECH_STYLE.fullmatch(row.style) or self._awaits_words:
            return False
        is_cast = speaker.casefold() in self._cast
        is_apart = self._speech is None or row.spaced
        if is_apart and (is_cast or not (self._is_indented or _UNSPOKEN_STYLE.fullmatch(row.style))):
            is_label = True
        else:
            is_label = is_cast and is_in_capitals(speaker)
        if is_label:
            self._begin(speaker)
            self._add(row, words)
        return is_label

    @property
    def _awaits_words(self) -> bool:
        return self._speech is not None and self._indent is None

    def _is_page_number(self, row: ScriptRow) -> bool:
        is_far_right = row.indent > self._usual_indent + 10 * _INDENT_STEP
        return is_far_right and _PAGE_NUMBER.fullmatch(row.text) is not None

    def _is_cue(self, at: int) -> bool:
        row = self._rows[at]
        if _CUE_STYLE.fullmatch(row.style):
            return True
        if at + 1 == len(self._rows) or _SPEECH_STYLE.fullmatch(row.style) or is_division(row):
            return False
        following = self._rows[at + 1]
        if _SPEECH_STYLE.fullmatch(following.style) and not self._awaits_words:
            return name_in_cue(row.text) is not None and row.style != UNNAMED
        if _UNSPOKEN_STYLE.fullmatch(row.style) or SCENE_HEADING.match(following.text):
            return False
        # Whatever stands deeper than a speech and right above one names its speaker.
        name = name_in_cue(row.text)
        is_deeper = row.indent > following.indent + _INDENT_STEP and not row.text.startswith(("(", "["))
        is_above_speech = abs(following.indent - self._usual_indent) < _INDENT_STEP and not following.spaced
        if name is None:
            is_shouted = _ODD_NAME.fullmatch(bare_name(row.text)) is not None and not any(map(str.islower, row.text))
            is_placed = is_deeper if self._is_indented else row.spaced and not _FORCED_UNSPOKEN.match(row.text)
            return is_shouted and is_placed and is_above_speech and not self._awaits_words
        if row.text.startswith("@") and (row.spaced or self._speech is None):
            return True
        if self._is_indented:
            return self._is_indented_cue(name, row, following)
        return self._is_flush_cue(name, at)

    def _is_indented_cue(self, name: str, row: ScriptRow, following: ScriptRow) -> bool:
        is_placed = row.indent > self._margin + _INDENT_STEP or not self._has_indented_cues
        is_cast = name.casefold() in self._cast and is_placed
        is_action_next = following.indent < self._margin + _INDENT_STEP
        if self._speech is not None and not row.spaced:
            speech_indent = self._usual_indent if self._indent is None else self._indent
            if row.indent > speech_indent + _INDENT_STEP:
                return is_cast or is_in_capitals(name)
            if row.indent > speech_indent - _INDENT_STEP:
                return False
        if self._awaits_words and abs(row.indent - self._usual_indent) < _INDENT_STEP:
            return False
        if following.spaced or is_action_next:
            is_speech_next = abs(following.indent - self._usual_indent) < _INDENT_STEP or following.text.startswith("(")
            is_deep = row.indent > self._usual_indent + _INDENT_STEP
            return (is_deep or is_cast) and (is_speech_next or not following.spaced)
        is_at_speech_indent = abs(row.indent - self._usual_indent) < _INDENT_STEP
        return is_in_capitals(name) or is_cast or not (is_at_speech_indent or name.endswith("."))

    def _is_flush_cue(self, name: str, at: int) -> bool:
        row, following = self._rows[at : at + 2]
        is_cast = name.casefold() in self._cast
        is_deeper = row.indent > following.indent + _INDENT_STEP
        if self._awaits_words and (self._is_loose or not row.spaced):
            return is_cast and is_in_capitals(name) and not name.endswith(".") and not following.text.isupper()
        if name.endswith(".") and not (is_in_capitals(name) and (is_cast or (row.spaced and not following.spaced))):
            return False
        if following.spaced:
            return (is_cast and (self._is_loose or row.spaced)) or (self._is_loose and is_name(name) and row.spaced)
        if row.spaced or self._speech is None:
            return is_cast or is_name(name) or (len(name.split()) <= 2 and not following.text[0].islower())
        if not (is_in_capitals(name) or (is_cast and is_name(name))):
            return False
        follows_sentence = _SENTENCE_END.search(self._rows[at - 1].text) is not None
        if is_deeper or self._is_dense:
            return True
        if is_cast:
            return follows_sentence or not following.text[0].islower()
        return follows_sentence and not following.text.isupper()

    def _goes_on(self, at: int) -> bool:
        """Tell whether a row belongs to the speech under way."""
        row = self._rows[at]
        if _SPEECH_STYLE.fullmatch(row.style):
            return True
        if self._speech is None or row.style == UNNAMED or _UNSPOKEN_STYLE.fullmatch(row.style):
            return False
        if self._indent is None:
            is_action = row.spaced and not self._is_loose and bool(self._speech.pieces) and self._has_scenes
            return not (row.spaced and is_division(row)) and not is_action
        if row.continues:
            return True
        if row.style == HEADING or self._rows[at - 1].style == DIALOGUE or SCENE_HEADING.match(row.text):
            return False
        is_aligned = abs(row.indent - self._indent) < _INDENT_STEP
        if row.spaced:
            return self._is_indented and (is_aligned or (row.text.startswith("(") and row.indent > self._indent))
        if is_division(row) and row.text.isupper():
            return False
        return row.indent > self._indent - _INDENT_STEP or row.text[0].islower()

    def _may_be_spoken(self, row: ScriptRow) -> bool:
        """Where nothing sets action apart from speech, a paragraph under no name is kept."""
        if is_division(row) or row.style == HEADING or _UNSPOKEN_STYLE.fullmatch(row.style):
            return False
        follows_speech = self._speech is not None and self._speech.speaker is not None
        if row.style == UNNAMED or (follows_speech and self._is_loose and not self._is_indented):
            return True
        return not (self._has_scenes or self._is_indented or _FORCED_UNSPOKEN.match(row.text))
