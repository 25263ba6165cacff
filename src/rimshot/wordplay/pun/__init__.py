"""Finding, explaining and inventing puns."""
