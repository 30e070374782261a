"""Exact numbers and matrices, and the finite random variables that laws are made of."""
