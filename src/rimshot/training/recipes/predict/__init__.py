"""Training laugh prediction."""
