"""The value of a term on one sample. `rules.py` has the rule of each operator."""
