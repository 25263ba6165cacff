"""Training the laughter detector."""
