"""Listening to a recording (Purandare & Litman 2006). This needs the `speech` extra."""
