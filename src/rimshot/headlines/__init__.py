"""Rewriting headlines to be funny, and rating the edits."""
