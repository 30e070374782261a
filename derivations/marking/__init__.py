"""Marking students' answers: numbers, typed formulas and typed proofs."""
