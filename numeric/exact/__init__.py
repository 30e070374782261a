"""Exact evaluation of terms on concrete samples, and the search for samples. `numeric.judge` is its front."""
