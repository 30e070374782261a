"""The normal form of scalar terms: polynomials, sums, functions and signs."""
