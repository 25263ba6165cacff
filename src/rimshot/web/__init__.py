"""The HTTP API, its page, and the separate server that a survey's raters see."""
