"""Putting numbers into formulas: exact values, lines that add up as shown, tolerances and mistaken answers."""
