"""The columns that wordplay and headlines read, with their obvious names."""

from rimshot.tables.table import Column, text_column

JOKE = Column("text", (*text_column().names, "joke", "sentence"))
HEADLINE = Column("text", (*text_column().names, "headlines", "title", "original"), preferred=True)
EDITED = Column("edited", ("edited", "edit", "edited version", "edited headline", "rewrite"), preferred=True)
ORIGINAL = Column("original", ("original", "original headline", "headline", "text"), preferred=True)
