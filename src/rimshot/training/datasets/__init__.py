"""Public and written data sets: where they are, how they read and how they split."""
