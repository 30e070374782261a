"""E, Var and Cov of numbers. `operators.add_moments` adds them to a scalar normaliser."""
