"""Training the knock-knock model."""
