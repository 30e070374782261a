"""Trying a claim on many samples, and shrinking and reporting a counterexample."""
