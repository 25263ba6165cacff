"""A user's file: its bytes, its text and its format."""
