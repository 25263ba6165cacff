"""Measuring laugh prediction."""
