"""How each kind of question is derived: an equality, an inequality or an estimator."""
