"""Exact evaluation of terms on concrete samples, fitting and simulation."""
