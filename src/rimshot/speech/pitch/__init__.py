"""Pitch and loudness, every 10 ms."""
