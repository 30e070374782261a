"""Deriving the minimum or maximum of an objective."""
