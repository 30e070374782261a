"""Checking notes: from files to a verdict for each step."""
