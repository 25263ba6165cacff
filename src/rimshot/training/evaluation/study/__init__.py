"""Replicating the study of Purandare & Litman 2006."""
