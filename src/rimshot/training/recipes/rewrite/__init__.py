"""Training the `rewrite` model. This needs torch."""
