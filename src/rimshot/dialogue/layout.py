"""A script's paragraphs as plain rows: tables and columns are unfolded, and what belongs to the page is dropped."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from rimshot.dialogue.labels import NOTE, STYLE_TAG, kind_of, without_invisibles, without_notes
from rimshot.dialogue.speakers import could_be_name, is_in_capitals
from rimshot.files.documents.paragraph import HEADING, Paragraph

CHARACTER = "character"
DIALOGUE = "dialogue"
# A row that may be spoken, by nobody whom the script names.
UNNAMED = "unnamed"

_ORDINAL = r"(?:\d+[A-Z]?|[IVX]+|[A-Z]|(?i:one|two|three|four|five|six|seven|eight|nine|ten))\b"
SCENE_HEADING = re.compile(r"(?:\d+[A-Z]?\.?\s+)?(?:(?:INT|EXT|I/E)[. /:]|(?i:int|ext|est)\.[ /](?!.*[.?!]$))")
_DIVISION = re.compile(
    rf"(?:END OF )?(?:ACT|Act|SCENE|Scene) {_ORDINAL}\s*(?:$|[:,–—(-]|\.$)|(?:ACT|SCENE) {_ORDINAL}"
    r"|(?:COLD OPEN(?:ING)?|TEASER|THE END|BLACKOUT|CURTAIN|LIGHTS (?:UP|DOWN|OUT))\.?$"
    r"|(?:END OF|End of) (?i:show|episode|play|scene|act|sketch|teaser|cold open)\.?$"
    r"|(?:FADE (?:IN|OUT|TO BLACK)|CUT TO BLACK)[.:]?$|(?:[A-Z]+ )?(?:CUT|DISSOLVE|FADE|WIPE|BACK) TO:"
    r"|(?:\d+\.?\s+)?(?:(?i:scene|setting|sfx|at rise)|FX|GRAMS|SOUND|MUSIC|LIGHTS|SUPER|INSERT|(?:CLOSE|ANGLE) ON):"
)
_PAGE_MARK = re.compile(
    r"(?:\d+[A-Z]?\s+)?(?:\(CONTINUED\)|CONTINUED:(?: \(\d+\))?)(?:\s+\d+[A-Z]?\.?)*|[-=*_ ]+|Transcribed by https?://\S+"
)
# A shorter row ends in a hyphen because its speaker breaks off.
_SHORTEST_HYPHENATED_ROW = 24
_REVISION_MARK = re.compile(r"(?<!\s)\s{3,}\*$")
_MARKDOWN_HEADING = re.compile(r"#{2,6} +(?=\S)|# +(?=\S)(?!.*[.,]$)")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]{1,200})\]\(https?://[^\s()]+\)")
_BOLD = re.compile(r"(?<![\w*])(\*\*|__)(?=[^\s*_])((?:(?!\1).){1,500})(?<=\S)\1")
_EMPHASISED_LABEL = re.compile(r"^([*_])([^*_]{1,50}?)(?:(:)\1|\1(:))")
_COLUMN = re.compile(r"\S(?:\S| (?! )|(?<=[.?!])  (?! ))*")
_SPEAKER_HEADER = re.compile(r"(?:speaker|character|name|who|role|actor|person)s?(?: name)?:?", re.IGNORECASE)
_SPEECH_HEADER = re.compile(
    r"(?:line|dialog(?:ue)?|text|speech|words|audio|script|says|narration|voice-?over|transcript)s?:?", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class ScriptRow:
    """A line of a script. `spaced` says that an empty line is above it, and `continues` that its paragraph is."""

    text: str
    style: str = ""
    indent: float = 0.0
    spaced: bool = False
    continues: bool = False


def rows_of(paragraphs: Sequence[Paragraph]) -> list[ScriptRow]:
    rows: list[ScriptRow] = []
    for is_table, group in groupby(paragraphs, key=lambda paragraph: bool(paragraph.cells)):
        if is_table:
            rows += _table_rows([paragraph.cells for paragraph in group])
        else:
            rows += [row for paragraph in group for row in _paragraph_rows(paragraph)]
    return _with_whole_words(_one_column(_without_page_marks(rows)))


def is_division(row: ScriptRow) -> bool:
    """Tell whether a row is a scene's heading, a transition or the like."""
    return bool(SCENE_HEADING.match(row.text) or _DIVISION.match(row.text))


def is_laugh_line(text: str) -> bool:
    """A bare "laughter" may be the end of a wrapped sentence, so it needs brackets or capitals."""
    return text in ("LAUGHTER", "Laughter") or (not re.match(r"\w", text) and kind_of(text) == "laughter")


def name_in_cue(text: str) -> str | None:
    """Return the name, if a row holds nothing else but what a screenplay adds to one.

    >>> name_in_cue("McCOY (V.O.) (CONT'D) ^"), name_in_cue("He leaves.")
    ('McCOY', None)
    """
    if len(text) > 100 or text.startswith(("(", "[")) or is_laugh_line(text):
        return None
    name = bare_name(text)
    return name if text.startswith("@") or could_be_name(name) else None


def bare_name(text: str) -> str:
    name = without_notes(text).removeprefix("@").rstrip("^: ")
    return re.sub(r" (?:CONT['’]?D\.?|V\.O\.|O\.[SC]\.)$", "", name)


def _paragraph_rows(paragraph: Paragraph) -> Iterator[ScriptRow]:
    spaced = paragraph.spaced
    continues = False
    for line in paragraph.lines:
        # However short a tab is, it parts two columns.
        line = _plain(line).replace("\t", "  \t").expandtabs()
        text = _REVISION_MARK.sub("", line.strip())
        if not text:
            spaced = True
            continue
        style = paragraph.style
        heading = _MARKDOWN_HEADING.match(text)
        if heading:
            style = HEADING
            text = text[heading.end() :]
        indent = paragraph.indent + len(line) - len(line.lstrip())
        yield ScriptRow(_without_markdown(text), style, indent, spaced, continues and not spaced)
        spaced = False
        continues = True


def _plain(line: str) -> str:
    line = re.sub(STYLE_TAG, lambda tag: " " if "br" in tag[0] else "", html.unescape(line))
    return without_invisibles(line)


def _without_markdown(text: str) -> str:
    """Markdown that was pasted has no file name to show it."""
    text = _MARKDOWN_LINK.sub(r"\1", text)
    text = _BOLD.sub(lambda bold: bold[0] if NOTE.fullmatch(bold[0]) else bold[2], text)
    return _EMPHASISED_LABEL.sub(r"\2\3\4", text)


def _without_page_marks(rows: Sequence[ScriptRow]) -> list[ScriptRow]:
    kept = []
    spaced = False
    for row in rows:
        if _PAGE_MARK.fullmatch(row.text) and row.text not in ("-", "--") and row.style != DIALOGUE:
            spaced = spaced or row.spaced
        else:
            kept.append(replace(row, spaced=True) if spaced else row)
            spaced = False
    return kept


def _with_whole_words(rows: Sequence[ScriptRow]) -> list[ScriptRow]:
    """Join two rows where a word is broken at a hyphen between them."""
    joined: list[ScriptRow] = []
    for row in rows:
        above = joined[-1].text if joined and not row.spaced else ""
        is_broken = len(above) >= _SHORTEST_HYPHENATED_ROW and above[-1] == "-" and above[-2].isalpha()
        is_labelled = re.match(r"[\w ]+:", row.text) is not None
        is_suspended = row.text.startswith(("and ", "or ", "to "))  # "high- or low-power"
        if is_broken and row.text[0].islower() and not (is_labelled or is_suspended):
            joined[-1] = replace(joined[-1], text=above + row.text)
        else:
            joined.append(row)
    return joined


def _speech_rows(cue: str, lines: Sequence[str]) -> list[ScriptRow]:
    return [
        ScriptRow(cue, CHARACTER, spaced=True),
        *(ScriptRow(line.strip(), DIALOGUE) for line in lines if line.strip()),
    ]


def is_capital_cue(text: str) -> bool:
    name = name_in_cue(text)
    return name is not None and is_in_capitals(name) and not name.endswith(".") and not _SPEECH_HEADER.fullmatch(name)


def _one_column(rows: Sequence[ScriptRow]) -> list[ScriptRow]:
    """Put two speeches that stand side by side one after the other, and drop a printed table's header."""
    result: list[ScriptRow] = []
    at = 0
    while at < len(rows):
        row = rows[at]
        columns = _COLUMN.findall(row.text) if "  " in row.text else []
        stop = at + 1
        if len(columns) == 2 and all(map(is_capital_cue, columns)) and not is_division(row):
            while stop < len(rows) and (not rows[stop].spaced or stop == at + 1) and not is_division(rows[stop]):
                stop += 1
        left, right = _side_by_side(rows[at + 1 : stop], row.indent + len(columns[0])) if columns else ([], [])
        # "ANA   NO" above "BEN   Why not?" is a script in two columns.
        if left and right and not is_capital_cue(left[0]):
            result += _speech_rows(columns[0], left) + _speech_rows(columns[1], right)
            at = stop
            continue
        if not (any(map(_SPEAKER_HEADER.fullmatch, columns)) and any(map(_SPEECH_HEADER.fullmatch, columns))):
            result.append(row)
        at += 1
    return result


def _side_by_side(rows: Sequence[ScriptRow], left_cue_end: float) -> tuple[list[str], list[str]]:
    left: list[str] = []
    right: list[str] = []
    for row in rows:
        for column in _COLUMN.finditer(row.text):
            side = right if row.indent + column.start() > left_cue_end else left
            side.append(column[0])
    return left, right


def _table_rows(table: Sequence[Sequence[str]]) -> list[ScriptRow]:
    """Read a table of names and speeches, of dual dialogue, or of cells that are each a piece of script."""
    header = table[0]
    speaker_column = _column_named(header, _SPEAKER_HEADER)
    speech_column = _column_named(header, _SPEECH_HEADER)
    if speech_column is not None and all(len(cell.split()) <= 3 for cell in header):
        table = table[1:]
    else:
        speech_column = None
        if _is_dual_dialogue(table):
            columns = ["\n".join(column).splitlines() for column in zip(*table, strict=True)]
            return [row for cue, *lines in filter(None, columns) for row in _speech_rows(cue, lines)]
        speaker_column = _column_of_names(table)

    rows: list[ScriptRow] = []
    for cells in table:
        is_merged = len(cells) <= max(speaker_column or 0, speech_column or 0) or len(cells) == 1
        if is_merged or speech_column is None:
            first = 0 if is_merged or speaker_column is None else speaker_column + 1
            spoken = [cell for cell in cells[first:] if not re.fullmatch(r"\d+:[\d:.,]+", cell)]
        else:
            spoken = [cells[speech_column]]
        lines = "\n".join(spoken).splitlines()
        if speaker_column is None:
            rows += _paragraph_rows(Paragraph(tuple(lines), spaced=True))
        elif is_merged:
            rows += _paragraph_rows(Paragraph(tuple(lines), UNNAMED, spaced=True))
        elif not cells[speaker_column]:
            rows += _paragraph_rows(Paragraph(tuple(lines), DIALOGUE))
        elif any(lines):
            rows += _speech_rows(" ".join(cells[speaker_column].split()), lines)
        else:
            rows += _paragraph_rows(Paragraph((cells[speaker_column],), UNNAMED, spaced=True))
    return rows


def _column_named(header: Sequence[str], names: re.Pattern[str]) -> int | None:
    """The last counts, since a column "Line" before another holds numbers."""
    return max((at for at, cell in enumerate(header) if names.fullmatch(cell)), default=None)


def _is_dual_dialogue(table: Sequence[Sequence[str]]) -> bool:
    filled = [cell.splitlines() for cell in table[0] if cell]
    if len(filled) != 2 or len({len(cells) for cells in table}) > 1:
        return False
    has_speeches = len(table) > 1 or all(len(lines) > 1 for lines in filled)
    has_more_cues = any(is_capital_cue(cell) for cells in table[1:] for cell in cells)
    return all(is_capital_cue(lines[0]) for lines in filled) and has_speeches and not has_more_cues


def _column_of_names(table: Sequence[Sequence[str]]) -> int | None:
    """Return the column before the last that is most surely of names."""
    width = max(map(len, table))
    shares = {}
    for column in range(width - 1):
        cells = [cells[column] for cells in table if len(cells) == width and cells[column] and any(cells[column + 1 :])]
        names = [
            cell for cell in cells if name_in_cue(cell) and not cell.endswith(".") and not is_division(ScriptRow(cell))
        ]
        if len(names) > len(cells) / 2:
            shares[column] = len(names) / len(cells)
    return max(shares, key=shares.__getitem__, default=None)
