"""Matrices and their moments. `operators.Matrices` adds them to a scalar normaliser."""
