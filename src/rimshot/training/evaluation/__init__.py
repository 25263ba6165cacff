"""How each model is measured."""
