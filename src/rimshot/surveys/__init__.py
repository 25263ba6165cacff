"""People's labels and ratings: the design of a survey, its store, and what the answers show."""
