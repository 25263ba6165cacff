"""Subtitles or an annotation as a table, for the commands that judge texts one by one."""

from rimshot.dialogue.transcripts import read_transcript
from rimshot.files.source import Source
from rimshot.tables.table import Row, Table


def cue_table(source: Source) -> Table:
    """Return a row for each cue, with its times and speaker beside its text."""
    cues = read_transcript(source.path, source.chosen_encoding)
    rows: list[Row] = [[cue.start, cue.end, cue.speaker, cue.text] for cue in cues]
    return Table(source.name, ["start", "end", "speaker", "text"], rows.__iter__, len(rows))
