"""Exact evaluation of terms on concrete samples, and the search for samples. `numeric.judge` is the interface.

Each subpackage imports only those before it: `numbers`, `problem`, `evaluation`, `laws`, `sampling`, `search`.
"""
