"""The normal form of scalar terms. It imports no other subject of the kernel.

Each module imports only those before it, so read them in this order: `monomials`, `polynomials`, `ratio`, `sign_sets`,
`rules`, `core`, `bounds`, `indices`, `signs`, `side_conditions`, `sums`, `functions`, `least_squares`, `derivatives`,
`normaliser`. Then `shifts` and `geometric` add the rules for lags.
"""
