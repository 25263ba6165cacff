"""Finding laughter, applause and speech."""
