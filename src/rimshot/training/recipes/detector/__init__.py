"""Training the detector. Everything here needs the `train` extra."""
