"""Facts about English text that several capabilities share."""
