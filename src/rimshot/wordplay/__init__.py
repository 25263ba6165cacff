"""Knock-knock jokes and puns."""
