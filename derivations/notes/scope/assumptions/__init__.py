"""Decide what a reading assumes of its variables: which are random, their laws, and their shapes."""
