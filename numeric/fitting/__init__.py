"""Least squares on data: exact rationals and NumPy arrays feed one set of formulas."""
