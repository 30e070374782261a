"""Marking a typed proof: `truth` judges each step, `argument` joins the true ones, and `marker` gives the verdict."""
