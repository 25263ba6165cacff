"""Rows in, results out: batches, workers and resuming, for every interface."""
