"""All that trains or evaluates a model. Running a model imports none of it."""
