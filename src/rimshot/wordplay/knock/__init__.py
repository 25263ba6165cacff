"""Recognising, explaining and inventing knock-knock jokes (Taylor & Mazlack 2004)."""
