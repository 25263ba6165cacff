"""Model folders, base models, and the text encoder that every task adapts."""
